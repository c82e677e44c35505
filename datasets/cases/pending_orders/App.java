import java.util.*;

record Order(String id, String note) {}

final class Orders {
    static final Map<String, Order> PENDING = new HashMap<>();

    static Order parse(int n) {
        return new Order("acme/order-" + n, "x".repeat(200) + n);
    }

    static void handle(int n) {
        Order order = parse(n);
        PENDING.put(order.id(), order);
        if (Main.VARIANT != 0) PENDING.remove(order.id());
    }
}

final class App {
    int next;
    void tick(int t) { for (int i = 0; i < 66; i++) Orders.handle(next++); }
}
