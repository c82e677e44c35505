import static org.junit.Assert.assertEquals;

import java.util.HashMap;
import java.util.Map;
import org.junit.Test;

/** Handles orders for three seconds. With -Dforget=false, each stays in a map. */
public class OrdersTest {
    static final Map<Integer, byte[]> OPEN = new HashMap<>();

    @Test
    public void handlesEveryOrder() throws Exception {
        boolean forget = Boolean.parseBoolean(System.getProperty("forget", "true"));
        long bytes = 0;
        for (int order = 0; order < 6000; order++) {
            OPEN.put(order, new byte[1000]);
            bytes += (forget ? OPEN.remove(order) : OPEN.get(order)).length;
            if (order % 20 == 0) Thread.sleep(10);
        }
        assertEquals(6_000_000, bytes);
    }
}
