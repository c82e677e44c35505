import java.util.*;

final class Binding {
    final Engine engine;
    final Class<?> type;
    Binding(Engine engine, Class<?> type) { this.engine = engine; this.type = type; }
}

final class Engine {
    final byte[] globals = new byte[24_000];
    final Map<Class<?>, Binding> plain = new HashMap<>();
    final ClassValue<Binding> bindings = new ClassValue<>() {
        @Override protected Binding computeValue(Class<?> type) { return new Binding(Engine.this, type); }
    };

    Binding bind(Object value) {
        return Main.VARIANT == 0 ? bindings.get(value.getClass()) : plain.computeIfAbsent(value.getClass(), c -> new Binding(this, c));
    }
}

final class App implements Service {
    public void request(int n) {
        if (n % 20 != 0) return;
        Engine engine = new Engine();
        for (Object value : List.of("text", n, new ArrayList<>())) engine.bind(value);
    }
}
