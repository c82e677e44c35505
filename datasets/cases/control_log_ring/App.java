import org.apache.logging.log4j.*;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;

final class App implements Service {
    final Logger log;

    App() {
        System.setProperty("log4j2.contextSelector", "org.apache.logging.log4j.core.async.AsyncLoggerContextSelector");
        System.setProperty("log4j2.asyncLoggerRingBufferSize", System.getProperty("slots", "16384"));
        var config = ConfigurationBuilderFactory.newConfigurationBuilder();
        config.add(config.newAppender("nowhere", "Null"));
        config.add(config.newRootLogger(Level.INFO).add(config.newAppenderRef("nowhere")));
        Configurator.initialize(config.build());
        log = LogManager.getLogger("shop");
    }
    public void request(int n) { for (int step = 0; step < 5; step++) log.info("request {} reached step {}", n, step); }
}
