/** Keeps each array until 4 MiB more have been made, beside garbage that dies at once. */
public class Window {
    static final long[][] RECENT = new long[4096][];
    static Object waste;

    public static void main(String[] args) {
        for (int index = 0; index < 400_000; index++) {
            RECENT[index % RECENT.length] = new long[126];
            waste = new int[60];
        }
    }
}
