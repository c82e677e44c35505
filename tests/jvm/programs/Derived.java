/**
 * A compiled loop keeps a derived pointer to the end of an array. The object behind the array is dead. A live one
 * of its class, which only a stack frame holds, slides into that place in a full collection.
 */
public class Derived {
  static volatile boolean stop;
  static volatile long sum;
  static volatile int from = 16;
  static volatile int count = 0;

  static void spin(byte[] source, int from, byte[] target, int count, long rounds) {
    for (long i = 0; i < rounds && !stop; i++) System.arraycopy(source, from, target, 0, count);
  }

  static void work() {
    byte[] target = new byte[64];
    for (int i = 0; i < 20_000; i++) spin(new byte[16], i & 7, target, i & 7, 20);
    while (!stop) {
      byte[] source = new byte[16];
      Check.sink = new Numbered();
      Check.sink = new byte[8];
      Numbered live = new Numbered();
      Check.sink = live;
      Check.sink = source;
      Check.sink = null;
      spin(source, from, target, count, 1_000_000);
      sum += live.number;
    }
  }

  public static void main(String[] args) throws Exception {
    // Loads both classes, so that nothing else is allocated between the worker's objects.
    Check.sink = new Numbered();
    Thread worker = new Thread(Derived::work);
    worker.start();
    while (sum == 0) Thread.sleep(20);
    Thread.sleep(1000);
    for (int i = 0; i < 3; i++) {
      // A few more rounds, so that the worker's objects are new ones.
      for (int round = 0; round < 3; round++) {
        for (long seen = sum; sum == seen; ) Thread.sleep(5);
      }
      Check.point();
    }
    stop = true;
    worker.join();
    System.out.println("done");
  }
}
