import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;

/** Its own Java agent. It runs the class Work, redefines it from the file that it is given, and runs it again. */
public class Redefining {
  static Instrumentation instrumentation;

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  public static void main(String[] args) throws Exception {
    Runnable work = (Runnable) Class.forName("Work").getConstructor().newInstance();
    for (int i = 0; i < 2_000; i++) work.run();
    instrumentation.redefineClasses(new ClassDefinition(work.getClass(), Files.readAllBytes(Path.of(args[0]))));
    for (int i = 0; i < 2_000; i++) work.run();
  }
}
