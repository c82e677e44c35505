import java.lang.management.ManagementFactory;

/** Keeps so many small objects untouched, and makes garbage for so many young collections. */
public class IdleObjects {
  record Pair(Object left, Object right) {}

  static Pair[][] idle;
  static volatile Object sink;

  public static void main(String[] args) {
    idle = new Pair[Integer.parseInt(args[0]) / 2000][1000];
    for (Pair[] row : idle) {
      for (int i = 0; i < row.length; i++) row[i] = new Pair(new int[2], null);
    }
    var young = ManagementFactory.getGarbageCollectorMXBeans().stream().filter(bean -> bean.getName().matches(".*(Young|Scavenge).*")).findAny().get();
    for (long goal = Integer.parseInt(args[1]); young.getCollectionCount() < goal; ) {
      for (int i = 0; i < 1_000; i++) sink = new Pair(new int[i % 16], new Pair(idle, null));
    }
  }
}
