import java.util.*;
import java.util.concurrent.Semaphore;

final class Worker extends Thread {
    static final ThreadLocal<byte[]> BUFFER = ThreadLocal.withInitial(() -> new byte[8192]);
    final byte[] line = new byte[2048];
    final Semaphore retire = new Semaphore(0);

    Worker() {
        setDaemon(true);
        start();
    }

    @Override public void run() {
        BUFFER.get();
        retire.acquireUninterruptibly();
    }
}

final class App {
    static final int WORKERS = 40;
    static final int REMEMBERED = Integer.getInteger("remembered", 0);
    final Deque<Worker> workers = new ArrayDeque<>();
    final Deque<Worker> retired = new ArrayDeque<>();

    App() {
        for (int i = 0; i < WORKERS; i++) workers.add(new Worker());
    }

    void tick(int t) throws InterruptedException {
        if (t % 6 != 0) return;
        Worker oldest = workers.remove();
        oldest.retire.release();
        oldest.join();
        workers.add(new Worker());
        retired.add(oldest);
        if (retired.size() > REMEMBERED) retired.remove();
    }
}
