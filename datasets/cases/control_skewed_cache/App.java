import java.util.*;
import java.util.concurrent.*;
import com.google.common.cache.*;

final class Settings {
    final Map<String, String> values = new HashMap<>();
    Settings(int user) { for (int i = 0; i < 6; i++) values.put("option-" + i, "value-" + user); }
}

final class App implements Service {
    static final int USERS = 5_000;
    final LoadingCache<Integer, Settings> settings = CacheBuilder.newBuilder().maximumSize(USERS)
        .expireAfterAccess(1, TimeUnit.DAYS).build(CacheLoader.from(user -> new Settings(user)));
    public void request(int n) {
        for (int i = 0; i < 5; i++) settings.getUnchecked((int) Math.pow(USERS, ThreadLocalRandom.current().nextDouble()));
    }
}
