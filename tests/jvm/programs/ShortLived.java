import java.lang.invoke.MethodHandles;

/** Defines 8,000 hidden classes, runs each, and lets it be unloaded. */
public class ShortLived {
  public static class Task implements Runnable {
    @Override
    public void run() {
      Check.sink = new byte[20_000];
    }
  }

  public static void main(String[] args) throws Exception {
    byte[] code = ShortLived.class.getResourceAsStream("ShortLived$Task.class").readAllBytes();
    for (int i = 1; i <= 8_000; i++) {
      Class<?> type = MethodHandles.lookup().defineHiddenClass(code, true).lookupClass();
      ((Runnable) type.getConstructor().newInstance()).run();
      if (i % 400 == 0) System.gc();
    }
  }
}
