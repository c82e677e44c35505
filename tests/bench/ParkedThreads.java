import java.util.concurrent.CountDownLatch;

/** Parks so many virtual threads, makes so many MiB of small garbage meanwhile, and lets them end. Needs JDK 21. */
public class ParkedThreads {
  static volatile Object sink;

  public static void main(String[] args) throws InterruptedException {
    Thread[] threads = new Thread[Integer.parseInt(args[0])];
    CountDownLatch done = new CountDownLatch(1);
    for (int i = 0; i < threads.length; i++) {
      threads[i] = Thread.startVirtualThread(() -> {
        int[] local = new int[8];
        try {
          done.await();
        } catch (InterruptedException e) {
          throw new IllegalStateException(e);
        }
        sink = local;
      });
    }
    for (long i = Long.parseLong(args[1]) << 13; i > 0; i--) sink = new byte[112];
    done.countDown();
    for (Thread thread : threads) thread.join();
  }
}
