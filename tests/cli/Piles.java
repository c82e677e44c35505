import java.util.*;
import java.util.concurrent.*;

/**
 * Piles SCENARIO: piles up objects in one of several shapes. It says "ready", and adds as many again for each
 * line of input. With "steady", it adds some every few milliseconds. It compiles for JDK 8.
 */
public class Piles {
    static final class Order {
        final String id;
        final byte[] payload = new byte[400];
        Order(String id) { this.id = id; }
    }

    static final class Session {
        final List<Order> history = new ArrayList<>();
    }

    static final Map<String, Order> byId = new HashMap<>();
    static final List<Order> inOrder = new LinkedList<>();
    static final Map<Integer, Session> sessions = new HashMap<>();
    /** The largest structure, and it never grows. */
    static final List<long[]> prices = new ArrayList<>();
    static final Map<String, Object> samples = new TreeMap<>();
    static final ThreadLocal<List<Order>> pending = ThreadLocal.withInitial(ArrayList::new);
    static final ExecutorService pool = Executors.newFixedThreadPool(10);
    static int next;
    static volatile String scratch;

    static Order order(String scenario) {
        return new Order((scenario.equals("hostile") ? "=\u001b[2J<b>\u20ac/" : "acme/order-") + next++);
    }

    static void add(String scenario, int count) throws Exception {
        for (int i = 0; i < count; i++) {
            scratch = "scratch-" + next;
            Order order = order(scenario);
            if (scenario.equals("few_sessions")) sessions.computeIfAbsent(next % 8, key -> new Session()).history.add(order);
            else if (scenario.equals("many_sessions")) sessions.computeIfAbsent(next / 3, key -> new Session()).history.add(order);
            else if (scenario.equals("pool")) pool.submit(() -> pending.get().add(order)).get();
            else byId.put(order.id, order);
            if (scenario.equals("joint")) inOrder.add(order);
            if (scenario.equals("healthy") && byId.size() > 5000) byId.remove("acme/order-" + (next - 5001));
        }
    }

    static void fillUp() {
        List<Order> batch = new ArrayList<>();
        while (true) append(batch);
    }

    static void append(List<Order> batch) {
        batch.add(order("local"));
    }

    /** Made at run time, so that none is in a class's constants or in the JVM's archive. */
    static void addSamples() {
        char[] longText = new char[300];
        Arrays.fill(longText, 'x');
        Object[] values = {new String("caf\u00e9".toCharArray()), new String("\u20ac \ud83d\ude00".toCharArray()), new String(longText),
                           -123456789012L, -1000, (short) -300, (byte) -5, 1.5, 2.25f, true, '\u20ac'};
        for (int i = 0; i < values.length; i++) samples.put("sample" + (char) ('a' + i), values[i]);
    }

    public static void main(String[] args) throws Exception {
        String scenario = args[0];
        if (scenario.equals("local")) fillUp();
        addSamples();
        for (int i = 0; i < Integer.getInteger("prices", 0); i++) prices.add(new long[128]);
        add(scenario, 10_000);
        System.out.println("ready");
        for (int i = 0; scenario.equals("steady") && i < 20_000; i++) {
            add(scenario, 10);
            Thread.sleep(5);
        }
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); System.out.println("ready")) {
            if (input.nextLine().equals("gc")) System.gc();
            else add(scenario, 10_000);
        }
        pool.shutdown();
    }
}
