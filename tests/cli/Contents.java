import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

/**
 * Builds values, collections, a blocked thread and waste, dumps its heap, and prints as JSON what Java itself says of them.
 * It runs on JDK 8 too. args: DUMP
 */
public class Contents {
    enum Colour { RED, GREEN, BLUE { } }

    static class Base {
        int hidden = 1;
        long wide = Long.MIN_VALUE;
    }

    static class Primitives extends Base {
        static double ratio = 0.25;
        int hidden = 2;
        boolean flag = true;
        byte tiny = -3;
        short small = -300;
        char letter = '\u00e9';
        float single = 0.1f;
        double endless = Double.NEGATIVE_INFINITY;
        int[] numbers = {7, -8, 9};
        Object nothing;
    }

    /** All keys collide, so that a hash table's bin becomes a tree. */
    static class Colliding extends File {
        Colliding(int number) { super("file" + number); }
        public int hashCode() { return 1; }
    }

    static class Row {
        String tenant = "one tenant's name, over ".concat("and over");
        byte[] header = "HTTP/1.1 200 OK, forty-eight bytes long in all..".getBytes();
        Map<String, String> notes = new HashMap<>();
        Set<String> tags = new HashSet<>();
        List<Object> lines = new ArrayList<>(100);
        Long serial;
        File file;

        Row(int number) {
            serial = 1000L + number;
            file = new File("same".concat(".txt"));
            lines.add(this);
        }
    }

    /** Is loaded three times. */
    public static class Plugin {}

    static class Worker extends Thread {
        final CountDownLatch never = new CountDownLatch(1);

        Worker() {
            super("worker \u00fc \"1\"");
            setDaemon(true);
        }

        public void run() {
            byte[] outer = new byte[1 << 20];
            inner(outer);
            outer[0] = 1;
        }

        void inner(byte[] shared) {
            long[] own = new long[1 << 18];
            try {
                never.await();
            } catch (InterruptedException e) {
                own[0] = shared[0];
            }
        }
    }

    static final Map<String, Object> texts = new TreeMap<>();
    /** Those whose name begins with "any" keep no order. */
    static final Map<String, Object> collections = new TreeMap<>();
    static final Primitives primitives = new Primitives();
    static final Row[] rows = new Row[1000];
    static final List<Class<?>> plugins = new ArrayList<>();

    static void makeTexts() throws Exception {
        Object[] all = {
            "", "plain", "Latin-1 \u00e4\u00ff", "UTF-16 \u4e16\u754c \ud83d\ude00", "=1+1 \u001b[2J\n\"\\\u0000", new StringBuilder(99).append("built"),
            new StringBuffer("\u03a9 buffer"), 42, -5_000_000_000L, (short) -7, (byte) 8, 1.5, 0.1f, true, 'x', Colour.RED, Colour.BLUE,
            new AtomicLong(-9), UUID.fromString("00112233-4455-6677-8899-aabbccddeeff"), new File("/a/b"), URI.create("a://b/c?d"),
            new URL("http://example.com:81/a?b#c")};
        for (Object each : all) texts.put("text" + texts.size(), each);
    }

    static <C extends Collection<Object>> C filled(C collection, int size) {
        for (int i = 0; i < size; i++) collection.add("element" + i);
        return collection;
    }

    static <M extends Map<Object, Object>> M filled(M map, int size) {
        for (int i = 0; i < size; i++) map.put("key" + i, i);
        return map;
    }

    /** Its elements wrap around the end of its array. */
    static Queue<Object> ring(Queue<Object> queue) {
        filled(queue, 14);
        for (int i = 0; i < 9; i++) queue.add(queue.remove());
        return queue;
    }

    static void makeCollections() throws Exception {
        List<Object> withNulls = new ArrayList<>(Arrays.asList("a", null, "b", null));
        Map<Colour, Object> byColour = new EnumMap<>(Colour.class);
        byColour.put(Colour.GREEN, null);
        byColour.put(Colour.BLUE, "sky");
        List<Object> all = new ArrayList<>(Arrays.asList(
            new ArrayList<>(), withNulls, new LinkedList<>(withNulls), Arrays.asList("a", null), filled(new Stack<>(), 3), ring(new ArrayDeque<>()),
            ring(new ArrayBlockingQueue<>(16)), ring(new LinkedBlockingQueue<>()), ring(new LinkedBlockingDeque<>()), ring(new ConcurrentLinkedQueue<>()),
            ring(new ConcurrentLinkedDeque<>()), ring(new LinkedTransferQueue<>()), filled(new PriorityQueue<>(), 20), filled(new PriorityBlockingQueue<>(), 20),
            filled(new CopyOnWriteArraySet<>(), 3), filled(new TreeSet<>(), 50), filled(new LinkedHashSet<>(), 50), filled(new ConcurrentSkipListSet<>(), 50),
            filled(new LinkedHashMap<>(), 50), filled(new TreeMap<>(), 50), filled(new ConcurrentSkipListMap<>(), 200), byColour,
            Collections.emptyList(), Collections.emptyMap(), Collections.emptySet(), Collections.singletonList(null), Collections.singletonMap("k", "v"),
            Collections.unmodifiableList(Collections.synchronizedList(withNulls)), Collections.unmodifiableMap(filled(new TreeMap<>(), 2))));
        for (Object each : all) collections.put("ordered" + collections.size(), each);

        all = new ArrayList<>(Arrays.asList(filled(new Hashtable<>(), 50), filled(new Properties(), 50), filled(new HashSet<>(), 50),
            filled(ConcurrentHashMap.newKeySet(), 50), filled(Collections.newSetFromMap(new IdentityHashMap<>()), 5)));
        for (Map<Object, Object> map : Arrays.<Map<Object, Object>>asList(new HashMap<>(), new WeakHashMap<>(), new IdentityHashMap<>())) {
            map.put(null, "under null");
            map.put("null", null);
            all.add(map);
        }
        for (Map<Object, Object> map : Arrays.<Map<Object, Object>>asList(new HashMap<>(), new ConcurrentHashMap<>())) {
            for (int i = 0; i < 30; i++) map.put(new Colliding(i), i);
            all.add(filled(map, 100));
        }
        if (!System.getProperty("java.version").startsWith("1.")) {
            for (int size = 0; size < 4; size++) {
                all.add(List.class.getMethod("copyOf", Collection.class).invoke(null, filled(new ArrayList<>(), size)));
                all.add(Set.class.getMethod("copyOf", Collection.class).invoke(null, filled(new ArrayList<>(), size)));
                all.add(Map.class.getMethod("copyOf", Map.class).invoke(null, filled(new HashMap<>(), size)));
            }
        }
        for (Object each : all) collections.put("any" + collections.size(), each);
    }

    static String json(Object value) {
        if (value == null) return "null";
        StringJoiner list = new StringJoiner(",", "[", "]");
        if (value instanceof Map) return json(((Map<?, ?>) value).entrySet());
        if (value instanceof Map.Entry) return json(Arrays.asList(((Map.Entry<?, ?>) value).getKey(), ((Map.Entry<?, ?>) value).getValue()));
        if (value instanceof Collection) {
            for (Object each : (Collection<?>) value) list.add(json(each));
            return list.toString();
        }
        StringBuilder text = new StringBuilder("\"");
        for (char unit : value.toString().toCharArray()) text.append(String.format("\\u%04x", (int) unit));
        return text + "\"";
    }

    static void parkVirtualThread() throws Exception {
        try {
            Runnable park = () -> { while (true) java.util.concurrent.locks.LockSupport.park(); };
            Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, park);
            thread.setName("virtual[1]");
            while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        } catch (NoSuchMethodException e) {
            // There are none before JDK 21.
        }
    }

    public static void main(String[] args) throws Exception {
        makeTexts();
        makeCollections();
        for (int i = 0; i < rows.length; i++) rows[i] = new Row(i);
        plugins.add(Plugin.class);
        URL[] classPath = {Contents.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int i = 0; i < 2; i++) plugins.add(new URLClassLoader(classPath, null).loadClass("Contents$Plugin"));
        Worker worker = new Worker();
        parkVirtualThread();
        worker.start();
        while (worker.getState() != Thread.State.WAITING) Thread.sleep(1);

        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
        List<Object> stack = new ArrayList<>();
        for (StackTraceElement frame : worker.getStackTrace())
            stack.add(frame.getClassName() + "." + frame.getMethodName() + ":" + Math.max(frame.getLineNumber(), 0));
        System.out.printf("{\"texts\":%s,\"collections\":%s,\"stack\":%s}%n", json(texts), json(collections), json(stack));
    }
}
