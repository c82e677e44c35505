import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/**
 * Keeps a large heap, so that marking takes a while, and makes garbage. Prints the bytes that it allocated. With an
 * argument, it asks for a collection after every so many megabytes.
 */
public class Garbage {
  static Numbered[] all = Numbered.many(200_000);

  public static void main(String[] args) throws InterruptedException {
    for (int round = 0; round < 600; round++) {
      for (int i = 0; i < 1_000; i++) Check.sink = new byte[1_000];
      if (args.length > 0 && round % Integer.parseInt(args[0]) == 0) System.gc();
      Thread.sleep(1);
    }
    // The exit gives no state if it falls in a cycle. So a collection comes once the next state is due.
    Thread.sleep(200);
    System.gc();
    System.out.println(((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes());
  }
}
