import java.util.*;
import java.util.concurrent.*;

/** Ticks a case's App amid noise: a stable 16 MB catalogue and much short-lived garbage. */
public class Main {
    static final int TICKS = 300;
    static final int VARIANT = Integer.getInteger("variant", 0);
    static final String STOPS = "," + System.getProperty("stops", "") + ",";
    static final boolean PACED = !Boolean.getBoolean("flatout");
    static final boolean NOISY = !Boolean.getBoolean("quiet");
    static App app;

    public static void main(String[] args) throws Exception {
        app = new App();
        if (NOISY) Catalog.load();
        Clients clients = (Object) app instanceof Service service ? new Clients(service) : null;
        long start = System.nanoTime(), sum = 0;
        for (int t = 1; t <= TICKS; t++) {
            app.tick(t);
            if (clients != null) clients.sendBurst(t);
            if (NOISY) sum += Storefront.serve();
            long ahead = t * 7L - (System.nanoTime() - start) / 1_000_000;
            if (PACED && ahead > 0) Thread.sleep(ahead);
            if (STOPS.length() > 2 && STOPS.contains("," + t + ",")) {
                if (clients != null) clients.awaitReplies();
                System.out.println("at " + t);
                System.in.read();
            }
        }
        if (clients != null) clients.awaitReplies();
        if ((Object) app instanceof AutoCloseable closeable) closeable.close();
        System.out.println("done " + sum);
    }

    static Thread daemon(Runnable r) {
        Thread t = new Thread(r);
        t.setDaemon(true);
        return t;
    }
}

/** An App that implements this also gets 4,800 numbered requests, in uneven bursts, on four threads. */
interface Service {
    default void tick(int t) throws Exception {}
    void request(int n) throws Exception;
}

final class Clients {
    static final int[] BURSTS = {6, 24, 16, 2, 30, 18};
    static final int IN_FLIGHT = 64;
    final ExecutorService workers = Executors.newFixedThreadPool(4, Main::daemon);
    final Semaphore room = new Semaphore(IN_FLIGHT);
    final Service service;
    int sent;

    Clients(Service service) { this.service = service; }

    void sendBurst(int t) throws InterruptedException {
        for (int i = 0; i < BURSTS[t % BURSTS.length]; i++) {
            int n = sent++;
            room.acquire();
            workers.execute(() -> {
                try {
                    service.request(n);
                } catch (Exception e) {
                    e.printStackTrace();
                    System.exit(3);
                } finally {
                    room.release();
                }
            });
        }
    }

    void awaitReplies() throws InterruptedException {
        room.acquire(IN_FLIGHT);
        room.release(IN_FLIGHT);
    }
}

final class Product {
    final String title;
    final long[] prices = new long[24];
    Product(int id) { title = "product-" + id; Arrays.fill(prices, id); }
}

final class Catalog {
    static final int SIZE = 50_000;
    static final Map<Integer, Product> PRODUCTS = new HashMap<>();
    static void load() { for (int i = 0; i < SIZE; i++) PRODUCTS.put(i, new Product(i)); }
}

final class Page {
    final List<String> lines = new ArrayList<>();
    final byte[] body;
    Page(int size) { body = new byte[size]; }
}

final class Storefront {
    static final Random RANDOM = new Random(42);
    static final Page[] RECENT = new Page[32];
    static long serve() {
        long n = 0;
        for (int i = 0; i < 400; i++) {
            Page page = new Page(1024 + RANDOM.nextInt(3072));
            for (int j = 0; j < 4; j++) {
                Product p = Catalog.PRODUCTS.get(RANDOM.nextInt(Catalog.SIZE));
                page.lines.add(p.title + ": " + p.prices[j]);
            }
            RECENT[i % RECENT.length] = page;
            n += page.body.length + page.lines.get(0).length();
        }
        return n;
    }
}
