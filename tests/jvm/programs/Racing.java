import java.util.Random;

/** Rewires objects and makes garbage on several threads without a break, faster than a collector can follow. */
public class Racing {
  static Numbered[] all = Numbered.many(150_000);

  public static void main(String[] args) throws InterruptedException {
    for (int phase = 0; phase < 3; phase++) {
      Thread[] threads = new Thread[3];
      for (int i = 0; i < threads.length; i++) {
        Random random = new Random(phase * threads.length + i);
        threads[i] = new Thread(() -> race(random));
        threads[i].start();
      }
      for (Thread thread : threads) thread.join();
      Check.point();
    }
    System.out.println("finished");
  }

  static void race(Random random) {
    for (int round = 0; round < 70; round++) {
      Numbered.rewire(all, random, 300);
      for (int i = 0; i < 1_000; i++) Check.sink = new Object[200];
      Check.sink = new Object[round % 30 == 0 ? 300_000 : round % 10 == 0 ? 40_000 : 1];
    }
  }
}
