import java.util.*;

final class Item {
    final byte[] attributes = new byte[6000];
}

record Listing(List<Item> items, String next) {}

final class Inventory {
    static Listing fetch(String token, String endMark) {
        int page = token == null || token.isEmpty() ? 0 : Integer.parseInt(token);
        List<Item> items = new ArrayList<>();
        for (int i = 0; i < 20; i++) items.add(new Item());
        return new Listing(items, page < 4 ? String.valueOf(page + 1) : endMark);
    }

    static int listAll(String endMark) {
        List<Item> all = new ArrayList<>();
        String token = null;
        do {
            Listing listing = fetch(token, endMark);
            all.addAll(listing.items());
            token = listing.next();
        } while (token != null && (Main.VARIANT == 0 || !token.isEmpty()));
        return all.size();
    }
}

final class App {
    void tick(int t) { if (t % 5 == 0) Inventory.listAll(t == 280 ? "" : null); }
}
