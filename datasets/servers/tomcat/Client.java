public class Client {
    public static void main(String[] args) {
        Load load = new Load(args);
        Browser[] shoppers = new Browser[40];
        load.run(60, n -> {
            Browser passerBy = new Browser(load.port);
            if (n % 3 == 0) passerBy.get("/static/" + load.popular(20) + ".html", 200);
            else passerBy.get("/store/view?item=" + load.popular(5000), 200);
            switch (load.scenario) {
                case "pages" -> { if (n % 10 == 0) passerBy.get("/static/old-" + load.popular(100) + ".html", 404); }
                case "carts" -> shop(load, shoppers);
                case "endless_sessions" -> {
                    shop(load, shoppers);
                    if (n % 6 == 0) passerBy.get("/store/remember", 200);
                }
                case "thread_local" -> { if (n % 4 == 0) passerBy.get("/store/sold-out?item=" + n, 410); }
                default -> throw new IllegalArgumentException(load.scenario);
            }
        });
    }

    /** One of the shoppers adds to a cart, or logs out and makes room for a new one. */
    static void shop(Load load, Browser[] shoppers) throws Exception {
        int seat = load.random.nextInt(shoppers.length);
        if (shoppers[seat] == null) shoppers[seat] = new Browser(load.port);
        shoppers[seat].get("/store/add?item=" + load.popular(5000), 200);
        if (load.random.nextInt(5) > 0) return;
        shoppers[seat].get("/store/logout", 200);
        shoppers[seat] = null;
    }
}
