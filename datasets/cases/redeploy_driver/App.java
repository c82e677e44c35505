import java.util.*;
import java.util.concurrent.*;
import java.io.File;
import java.net.*;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.Statement;

final class Deployment {
    final URLClassLoader loader;
    final ExecutorService thread = Executors.newSingleThreadExecutor(Main::daemon);
    final Connection db;

    Deployment() throws Exception {
        loader = new URLClassLoader(new URL[] {new File("/usr/share/java/h2.jar").toURI().toURL()}, ClassLoader.getPlatformClassLoader());
        db = thread.submit(() -> {
            Driver driver = (Driver) loader.loadClass("org.h2.Driver").getConstructor().newInstance();
            Connection c = driver.connect("jdbc:h2:mem:shop;DB_CLOSE_ON_EXIT=FALSE", new Properties());
            try (Statement s = c.createStatement()) {
                s.execute("create table stock as select x id, x * 3 amount from system_range(1, 200)");
            }
            return c;
        }).get();
    }

    void query() throws Exception {
        thread.submit(() -> {
            try (Statement s = db.createStatement()) {
                return s.execute("select sum(amount) from stock");
            }
        }).get();
    }

    void stop() throws Exception {
        thread.submit(() -> {
            db.close();
            if (Main.VARIANT != 0) loader.loadClass("org.h2.Driver").getMethod("unload").invoke(null);
            return null;
        }).get();
        thread.shutdown();
        loader.close();
    }
}

final class App {
    static final int PERIOD = Main.TICKS / (Integer.getInteger("redeploys", 3) + 1);
    Deployment current = new Deployment();
    App() throws Exception {}
    void tick(int t) throws Exception {
        if (t % PERIOD == 0 && t + PERIOD <= Main.TICKS) {
            current.stop();
            current = new Deployment();
        }
        current.query();
    }
}
