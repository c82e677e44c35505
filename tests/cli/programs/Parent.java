/** Runs its arguments as a command, as a build tool runs its tests, and exits as that does. */
public class Parent {
    public static void main(String[] args) throws Exception {
        System.exit(new ProcessBuilder(args).inheritIO().start().waitFor());
    }
}
