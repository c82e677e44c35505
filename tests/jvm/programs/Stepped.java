import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Random;

/** For each line of input it changes its objects, collects if the line says so, answers, and then rests. */
public class Stepped {
  static Numbered[] all = Numbered.many(10_000);

  public static void main(String[] args) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    Random random = new Random(5);
    for (String line; (line = input.readLine()) != null; ) {
      if (line.equals("young")) Check.churn(2);
      if (line.equals("full")) System.gc();
      Numbered.rewire(all, random, 3_000);
      System.out.println(Thread.activeCount());
    }
  }
}
