import java.lang.management.ManagementFactory;
import java.util.Random;
import javax.management.JMException;
import javax.management.ObjectName;

/** Short stories, chosen by the first argument. */
public class Small {
  static final class Survivor {
    Object stored;
  }

  static final class Stored {}

  static final class Größe {
    Object 名前 = new Object();
    Object 𝒳 = new Object();
  }

  static Object kept;

  public static void main(String[] args) throws JMException, InterruptedException {
    switch (args[0]) {
      case "store" -> store();
      case "names" -> names();
      case "histogram" -> histogram();
      case "refused" -> refused();
      case "huge" -> huge();
      case "shrink" -> shrink();
      case "secret" -> secret();
      default -> throw new IllegalArgumentException(args[0]);
    }
    System.out.println("done");
  }

  static void store() {
    Check.churn(3);
    Survivor survivor = new Survivor();
    kept = survivor;
    Check.churn(1);
    survivor.stored = new Stored();
    Check.churn(1);
  }

  /** Asks for more than the heap has while eden is in use, so the collector compacts without a young collection. */
  static void refused() {
    kept = Numbered.many(5_000);
    Check.point();
    Check.churn(3);
    try {
      Check.sink = new byte[1 << 30];
    } catch (OutOfMemoryError expected) {
      Check.churn(1);
    }
    Check.point();
  }

  static void names() throws InterruptedException {
    Thread thread = new Thread(() -> {
      kept = new Größe();
      Check.point();
    }, "名前 😀 \uD800");
    thread.start();
    thread.join();
  }

  static void histogram() throws JMException {
    Numbered[] all = Numbered.many(5_000);
    kept = all;
    Check.point();
    Numbered.rewire(all, new Random(5), 5_000);
    ManagementFactory.getPlatformMBeanServer()
        .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
            new Object[] {new String[0]}, new String[] {String[].class.getName()});
    Check.churn(2);
    Check.point();
  }

  static void huge() {
    kept = new Object[] {new long[280_000_000], new Numbered()};
    Check.churn(1);
    Check.point();
  }

  /** Bursts and lulls, so that the heap grows and shrinks while survivors are in it. */
  static void shrink() throws InterruptedException {
    Numbered[] all = Numbered.many(10_000);
    Random random = new Random(6);
    for (int round = 0; round < 60; round++) {
      kept = round % 30 < 2 ? new byte[60][500_000] : null;
      Numbered.rewire(all, random, 3_000);
      Check.churn(1);
      if (round % 30 > 10) Thread.sleep(10);
      if (round % 20 == 19) Check.point();
    }
  }

  static void secret() {
    String secret = System.getProperty("password") + "-in-a-field";
    kept = new Object[] {secret, secret.toCharArray(), new long[] {0x1122334455667788L}};
    Check.churn(2);
  }
}
