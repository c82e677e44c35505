import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;

/** What the test programs share. */
final class Check {
  private static final HotSpotDiagnosticMXBean VM = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
  private static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();
  static volatile Object sink;

  private Check() {}

  /** A full collection, with the JVM's own dumps before and after it. With -Drest=true, the test dumps instead. */
  static void point() {
    if (Boolean.getBoolean("rest")) {
      System.gc();
      rest();
      return;
    }
    dumps("true");
    System.gc();
    dumps("false");
  }

  private static void rest() {
    System.out.println("at rest");
    try {
      System.in.read();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void dumps(String on) {
    VM.setVMOption("HeapDumpBeforeFullGC", on);
    VM.setVMOption("HeapDumpAfterFullGC", on);
  }

  /** Makes garbage until the JVM has collected so many times. */
  static void churn(int collections) {
    for (long goal = collections() + collections; collections() < goal; ) {
      for (int i = 0; i < 200; i++) sink = new byte[500];
    }
  }

  private static long collections() {
    long count = 0;
    for (GarbageCollectorMXBean collector : COLLECTORS) {
      if (!collector.getName().contains("Concurrent") && !collector.getName().contains("Pauses")) count += collector.getCollectionCount();
    }
    return count;
  }
}
