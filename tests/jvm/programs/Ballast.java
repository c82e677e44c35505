import java.util.Random;

/** Makes and rewires its objects while more than 4 GiB of arrays lie below them, and then lets those go. */
public class Ballast {
  static byte[][] arrays = new byte[17][];
  static Numbered[] all;

  public static void main(String[] args) throws InterruptedException {
    Numbered[] early = Numbered.many(10_000);
    Check.point();
    for (int i = 0; i < arrays.length; i++) arrays[i] = new byte[256 << 20];
    all = Numbered.many(30_000);
    System.arraycopy(early, 0, all, 0, early.length);
    Random random = new Random(4);
    for (int round = 0; round < 4; round++) {
      Numbered.rewire(all, random, 6_000);
      System.gc();
      Thread.sleep(200);
    }
    arrays = null;
    Check.point();
    System.out.println("unloaded");
  }
}
