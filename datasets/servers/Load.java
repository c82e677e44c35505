import java.util.Random;

/** Sends a server numbered requests from one thread, at random intervals, until a time or a count is reached. */
final class Load {
    static final String HOST = "127.0.0.1";
    static final boolean FLAT_OUT = Boolean.getBoolean("flatout");

    interface Request {
        void send(int n) throws Exception;
    }

    final String scenario;
    final int port;
    final int seconds;
    final Random random = new Random(1);

    /** Takes the scenario's name, the server's port, and the seconds to run. */
    Load(String[] args) {
        scenario = args[0];
        port = Integer.parseInt(args[1]);
        seconds = Integer.parseInt(args[2]);
    }

    /** Prints a dot for the first answer, and for each second's worth after it. A request that fails ends the program. */
    void run(int perSecond, Request request) {
        try {
            request.send(0);
            System.out.print(".");
            long due = System.nanoTime(), end = due + seconds * 1_000_000_000L;
            for (int n = 1; n < perSecond * seconds * 2 && System.nanoTime() < end; n++) {
                due += (long) (random.nextExponential() * 1e9 / perSecond);
                if (!FLAT_OUT) Thread.sleep(Math.max(0, (due - System.nanoTime()) / 1_000_000));
                request.send(n);
                if (n % perSecond == 0) System.out.print(".");
            }
        } catch (Exception e) {
            fail(e);
        }
        System.exit(0);
    }

    static void fail(Exception e) {
        e.printStackTrace();
        System.exit(1);
    }

    /** A number below `limit`. Small ones are far more likely, as popular items are. */
    int popular(int limit) {
        return (int) Math.pow(limit + 1, random.nextDouble()) - 1;
    }
}
