import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/**
 * Shop TRUTH [values]: takes orders amid garbage and closes two in three. At the end it writes to the file TRUTH what it
 * knows about its own heap, as questions for heapreel with the answers that are right. With `values`, some of those are
 * about the contents of strings and boxes.
 */
public class Shop {
    static final class Product {}

    static final class Line {
        Product product;
        Line next;
    }

    static final class Order {
        Long cents;
        Line lines;
    }

    static final int ROUNDS = 12;
    static final int ORDERS_IN_A_ROUND = 50;

    static final Product[] products = new Product[200];
    static final Map<String, Order> open = new HashMap<>();
    static final Object[] oddities = {"Gr\u00f6\u00dfe", "\u5e97 \ud83d\uded2", "", true, 'x', -70_000, 0.1f, -2.5e300};
    static final String motto = "0123456789".repeat(30);
    static volatile Object sink;

    static PrintStream truth;

    static void take(int number) {
        Order order = new Order();
        order.cents = 1000L + 7 * number;
        for (int index = 0; index <= number % 4; index++) {
            Line line = new Line();
            line.product = products[(number + index) % products.length];
            line.next = order.lines;
            order.lines = line;
        }
        open.put(key(number), order);
    }

    static String key(int number) {
        return "order-".concat(Integer.toString(number));
    }

    static void work() throws InterruptedException {
        for (int round = 0; round < ROUNDS; round++) {
            int first = round * ORDERS_IN_A_ROUND;
            for (int number = first; number < first + ORDERS_IN_A_ROUND; number++) take(number);
            for (int count = 0; count < 5000; count++) sink = new byte[1000];
            for (int number = first - ORDERS_IN_A_ROUND; number < first; number++) {
                if (number % 3 != 0) open.remove(key(number));
            }
            Thread.sleep(50);
        }
    }

    /** Both are JSON with ` for ". An answer names some rows, and some keys of each. */
    static void tell(String command, String answer, Object... figures) {
        truth.printf("{`command`: %s, `answer`: %s}%n".formatted(command, answer).replace('`', '"'), figures);
    }

    static void tellStructure() {
        int lines = 0;
        for (Order order : open.values()) {
            for (Line line = order.lines; line != null; line = line.next) lines++;
        }
        tell("[`sql`, `run.reel`, `SELECT class, count(*) AS objects FROM objects WHERE class LIKE 'Shop$_%%' "
                        + "AND reach(id) = 'strong' GROUP BY class`]",
                "[{`class`: `Shop$Order`, `objects`: %d}, {`class`: `Shop$Line`, `objects`: %d}]", open.size(), lines);
        tell("[`whatif`, `run.reel`, `--cut`, `Shop.open`]",
                "{`classes`: [{`class`: `Shop$Order`, `objects`: %d}, {`class`: `Shop$Line`, `objects`: %d}]}",
                open.size(), lines);
        tell("[`why`, `run.reel`, `Shop$Product`]",
                "{`owners`: [{`holder`: `Shop.products`, `objects`: %d}]}", products.length);
        // Of this program's objects, the second state has only the products and their array. They keep their identity.
        tell("[`diff`, `run.reel`, `after:1`, `last`, `--by`, `package`]",
                "{`groups`: [{`key`: [`(default)`], `died`: {`objects`: 0}, `survived`: {`objects`: %d}}]}",
                products.length + 1);
    }

    static void tellValues() {
        long cents = 0;
        for (Order order : open.values()) cents += order.cents;
        tell("[`sql`, `run.reel`, `SELECT sum(value(id, 'cents')) AS cents FROM objects WHERE class = 'Shop$Order' "
                + "AND reach(id) = 'strong'`]", "[{`cents`: %d}]", cents);
        tell("[`show`, `run.reel`, `Shop.open[order-33].cents`]", "{`value`: %d}", open.get("order-33").cents);
        tell("[`show`, `run.reel`, `Shop.motto`]", "{`value`: `%s`, `is_cut`: true, `size`: %d}",
                motto.substring(0, 100), motto.length());
        for (int index = 0; index < oddities.length; index++) {
            boolean isText = oddities[index] instanceof String || oddities[index] instanceof Character;
            tell("[`show`, `run.reel`, `Shop.oddities[%d]`]", isText ? "{`value`: `%s`}" : "{`value`: %s}", index,
                    oddities[index]);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int index = 0; index < products.length; index++) products[index] = new Product();
        // Twice, because a recording may begin with a state of its own.
        System.gc();
        System.gc();
        // Under a concurrent collector, only the clock brings the second state.
        Thread.sleep(300);
        work();
        truth = new PrintStream(new FileOutputStream(args[0]), true, StandardCharsets.UTF_8);
        tellStructure();
        if (args.length > 1) tellValues();
    }
}
