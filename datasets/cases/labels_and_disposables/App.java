import java.util.concurrent.*;
import com.codahale.metrics.MetricRegistry;
import io.reactivex.rxjava3.core.Single;
import io.reactivex.rxjava3.disposables.CompositeDisposable;
import io.reactivex.rxjava3.schedulers.Schedulers;

final class Telemetry {
    final MetricRegistry registry = new MetricRegistry();

    void served(String route, String path, long micros) {
        registry.timer("http." + ((Main.VARIANT & 1) == 0 ? path : route)).update(micros, TimeUnit.MICROSECONDS);
    }
}

final class Probe {
    final byte[] sample = new byte[200];
    void accept(int value) { sample[0] = (byte) value; }
}

final class Poller {
    final CompositeDisposable started = new CompositeDisposable();

    void poll(int n) {
        Single<Integer> reading = Single.just(n).subscribeOn(Schedulers.computation());
        Probe probe = new Probe();
        if ((Main.VARIANT & 2) == 0) started.add(reading.subscribe(probe::accept));
        else reading.subscribe(probe::accept, Throwable::printStackTrace, started);
    }
}

final class Dashboard {
    final CompositeDisposable widgets = new CompositeDisposable();
    Dashboard() { for (int i = 0; i < 20_000; i++) widgets.add(Single.<Integer>never().subscribe(new Probe()::accept)); }
}

final class App implements Service {
    final Telemetry telemetry = new Telemetry();
    final Poller poller = new Poller();
    final Dashboard dashboard = new Dashboard();
    public void request(int n) {
        if (n % 2 == 0) telemetry.served("/orders/{id}", "/orders/" + n, 100 + n % 900);
        else telemetry.served("/health", "/health", 20);
        if (n % 4 == 1) poller.poll(n);
    }
}
