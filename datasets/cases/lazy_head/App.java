import java.util.concurrent.*;
import clojure.java.api.Clojure;

final class Row {
    final byte[] cells = new byte[500];
}

final class App implements Service {
    static final String SOURCE = """
        (ns batch)
        (def on-failure (atom nil))
        (defn drain [^java.util.concurrent.BlockingQueue inbox]
          (let [results (map (fn [row] {:row row :ok true}) (repeatedly #(.take inbox)))
                stopped (atom false)
                abort (fn [] %s)]
            (reset! on-failure abort)
            (doseq [r results :while (not @stopped)] (:ok r))))
        """;
    final BlockingQueue<Row> inbox = new ArrayBlockingQueue<>(64);

    App() {
        String abort = Main.VARIANT == 0 ? "(run! :row results)" : "(reset! stopped true)";
        Clojure.var("clojure.core", "load-string").invoke(SOURCE.formatted(abort));
        Main.daemon(() -> Clojure.var("batch", "drain").invoke(inbox)).start();
    }
    public void request(int n) throws InterruptedException { inbox.put(new Row()); }
}
