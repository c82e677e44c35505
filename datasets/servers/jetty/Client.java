public class Client {
    public static void main(String[] args) {
        Load load = new Load(args);
        Browser[] members = new Browser[30];
        load.run(40, n -> {
            Browser reader = new Browser(load.port);
            reader.get(n % 2 == 0 ? "/static/" + load.popular(20) + ".html" : "/chat/history", 200);
            talk(load, members, n);
            switch (load.scenario) {
                case "talk" -> { if (n % 10 == 0) reader.get("/static/old-" + n + ".html", 404); }
                case "polls" -> { if (n % 4 == 0) poll(reader, "/chat/poll"); }
                case "stale_polls" -> { if (n % 4 == 0) poll(reader, "/chat/old-poll"); }
                case "route_counters" -> { if (n % 3 == 0) reader.get("/chat/message/" + n, 200); }
                case "watchers" -> { if (n % 20 == 0) reader.get("/chat/watch", 200); }
                default -> throw new IllegalArgumentException(load.scenario);
            }
        });
    }

    /** Waits for the answer on a thread of its own, since it takes a second. */
    static void poll(Browser reader, String path) {
        new Thread(() -> {
            try {
                reader.get(path, 200);
            } catch (Exception e) {
                Load.fail(e);
            }
        }).start();
    }

    /** One of the members says something, and may then leave and make room for a new one. */
    static void talk(Load load, Browser[] members, int n) throws Exception {
        int seat = load.random.nextInt(members.length);
        if (members[seat] == null) members[seat] = new Browser(load.port);
        members[seat].get("/chat/say?text=hello-" + n, 200);
        if (load.random.nextInt(6) > 0) return;
        members[seat].get("/chat/leave", 200);
        members[seat] = null;
    }
}
