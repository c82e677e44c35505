final class App {
    static final String[] STAMPS = new String[300];
    void tick(int t) {
        int second = t * 2 / 3;
        STAMPS[second % STAMPS.length] = "stamp " + second;
    }
}
