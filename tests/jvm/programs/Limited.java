import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Takes 3 MiB of direct memory, and prints the Metaspace in use. With an argument, it first fills Metaspace. */
public class Limited {
  static ByteBuffer direct = ByteBuffer.allocateDirect(3 << 20);

  public static void main(String[] args) throws Exception {
    List<Class<?>> classes = new ArrayList<>();
    byte[] code = Unloading.codeOf("Hidden");
    try {
      while (args.length > 0) classes.add(new Unloading.Loader().define(code));
    } catch (OutOfMemoryError expected) {
      Runtime.getRuntime().exit(0);
    }
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getName().equals("Metaspace")) System.out.println(pool.getUsage().getUsed());
    }
  }
}
