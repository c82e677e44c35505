import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;

import java.util.concurrent.*;
import org.apache.zookeeper.*;

public class Client {
    static final int SETTINGS = 50;

    public static void main(String[] args) throws Exception {
        Load load = new Load(args);
        ZooKeeper zk = connect(load);
        for (String folder : new String[] {"/settings", "/jobs", "/locks"}) create(zk, folder, CreateMode.PERSISTENT);
        for (int i = 0; i < SETTINGS; i++) create(zk, "/settings/" + i, CreateMode.PERSISTENT);
        load.run(20, n -> {
            String setting = "/settings/" + load.popular(SETTINGS);
            zk.getData(setting, true, null);
            if (n % 2 == 0) zk.setData(setting, new byte[100 + load.random.nextInt(200)], -1);
            switch (load.scenario) {
                case "jobs" -> zk.delete(submit(zk), -1);
                case "locks" -> { if (n % 5 == 0) lockInNewSession(load); }
                case "watches" -> {
                    String job = submit(zk);
                    zk.exists(job + "-cancelled", true);
                    zk.delete(job, -1);
                }
                case "failed_jobs" -> {
                    String job = submit(zk);
                    if (load.random.nextInt(3) > 0) zk.delete(job, -1);
                }
                default -> throw new IllegalArgumentException(load.scenario);
            }
        });
    }

    static ZooKeeper connect(Load load) throws Exception {
        CountDownLatch connected = new CountDownLatch(1);
        ZooKeeper zk = new ZooKeeper(Load.HOST + ":" + load.port, 40_000, event -> connected.countDown());
        if (!connected.await(60, TimeUnit.SECONDS)) throw new TimeoutException("no session");
        return zk;
    }

    static String create(ZooKeeper zk, String path, CreateMode mode) throws Exception {
        return zk.create(path, new byte[200], OPEN_ACL_UNSAFE, mode);
    }

    static String submit(ZooKeeper zk) throws Exception {
        return create(zk, "/jobs/job-", CreateMode.PERSISTENT_SEQUENTIAL);
    }

    static void lockInNewSession(Load load) throws Exception {
        ZooKeeper zk = connect(load);
        create(zk, "/locks/lock-", CreateMode.EPHEMERAL_SEQUENTIAL);
        zk.getChildren("/locks", true);
        zk.close();
    }
}
