import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Collections that change whenever one of their entries is printed, as a busy thread would change them. */
public class Changing {
    static final class Hashed extends HashMap<Integer, Item> {}

    static final class Linked extends LinkedHashMap<Integer, Item> {}

    static final class Sorted extends TreeMap<Integer, Item> {}

    static final class Listed extends ArrayList<Item> {}

    record Owner(Object items) {}

    record Item(int number) {
        @Override
        public String toString() {
            for (Map<Integer, Item> map : maps) map.remove(-1, map.computeIfAbsent(-1, Item::new));
            list.add(this);
            list.remove(list.size() - 1);
            return "item " + number;
        }
    }

    static final List<Map<Integer, Item>> maps = List.of(new Hashed(), new Linked(), new Sorted());
    static final Listed list = new Listed();
    static final Owner owner = new Owner(list);

    static {
        for (int number = 0; number < 10; number++) {
            for (Map<Integer, Item> map : maps) map.put(number, new Item(number));
            list.add(new Item(number));
        }
    }

    /** With an argument it returns, once the class has been set up. */
    public static void main(String[] args) throws Exception {
        if (args.length == 0) Thread.sleep(Long.MAX_VALUE);
    }
}
