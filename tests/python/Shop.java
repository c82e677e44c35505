import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.*;

/** One instance of a fleet. It serves 3,000 requests, and may forget to release some bytes of each. */
public class Shop {
    static final Map<Integer, byte[]> carts = new HashMap<>();
    static final List<byte[]> receipts = new ArrayList<>();
    static final byte[][] recent = new byte[64][];

    public static void main(String[] args) throws Exception {
        int cartBytes = Integer.getInteger("carts", 0), receiptBytes = Integer.getInteger("receipts", 0);
        for (int request = 0; request < 3000; request++) {
            for (int page = 0; page < 4; page++) recent[(request + page) % recent.length] = new byte[4096];
            if (cartBytes > 0) carts.put(request, new byte[cartBytes]);
            if (receiptBytes > 0) receipts.add(new byte[receiptBytes]);
            if (request % 20 == 0) Thread.sleep(1);
        }
        String dump = System.getProperty("dump");
        if (dump != null) ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(dump, true);
    }
}
