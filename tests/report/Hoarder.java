import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.*;

/**
 * Leaks into a local variable of a thread with the given name, over the given number of rounds. With -Dkey=TEXT the leak is a map
 * whose keys begin with that text, -Dpause=MS slows each round, and -Ddump=FILE ends with a heap dump.
 */
public class Hoarder {
    static volatile Object garbage;

    public static void main(String[] args) throws Exception {
        int rounds = Integer.parseInt(args[1]);
        Thread thread = new Thread(() -> {
            try {
                hoard(rounds);
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, args[0]);
        thread.start();
        System.out.println("started");
        thread.join();
    }

    static void hoard(int rounds) throws Exception {
        String key = System.getProperty("key"), dump = System.getProperty("dump");
        List<Keepsake> kept = new ArrayList<>();
        Map<String, Keepsake> byKey = new HashMap<>();
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < Integer.getInteger("kept", 100); i++) {
                if (key == null) kept.add(new Keepsake());
                else byKey.put(key + byKey.size(), new Keepsake());
            }
            for (int i = 0; i < 64; i++) garbage = new byte[16 << 10];
            Thread.sleep(Integer.getInteger("pause", 0));
        }
        System.gc();
        if (dump != null) ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(dump, true);
        System.out.println(kept.size() + byKey.size());
        System.exit(0);
    }
}

final class Keepsake {
    final long[] payload = new long[100];
}
