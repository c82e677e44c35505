import java.util.ArrayList;
import java.util.List;

/**
 * Steady SECONDS leak|healthy STATUS: serves orders at a steady rate, and keeps them all or only the latest. It
 * allocates too little to cause a collection in a heap of the usual size.
 */
public class Steady {
    record Order(byte[] payload) {}

    static final List<Order> orders = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        long start = System.nanoTime();
        long served = 0;
        for (double seconds = 0; seconds < Double.parseDouble(args[0]); seconds = (System.nanoTime() - start) / 1e9) {
            for (; served < seconds * 1000; served++) {
                orders.add(new Order(new byte[500]));
                if (args[1].equals("healthy") && orders.size() > 10) orders.remove(0);
            }
            Thread.sleep(5);
        }
        System.out.println("done");
        System.exit(Integer.parseInt(args[2]));
    }
}
