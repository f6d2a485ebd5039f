package fairlead.runtime.logging;

import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Logger;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * Adds JSON to slf4j-simple, which goes on deciding the levels and writing the text. A logging framework would cost
 * every agent its classes and its start-up, for this one feature.
 */
public final class LogProvider implements SLF4JServiceProvider {
    private final SLF4JServiceProvider simple = ServiceLoader.load(SLF4JServiceProvider.class)
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("slf4j-simple is not on the class path"));
    private final Map<String, Logger> loggers = new ConcurrentHashMap<>();

    @Override
    public void initialize() {
        simple.initialize();
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        return name -> loggers.computeIfAbsent(
                name, first -> new FormattingLogger(simple.getLoggerFactory().getLogger(name)));
    }

    @Override
    public IMarkerFactory getMarkerFactory() {
        return simple.getMarkerFactory();
    }

    @Override
    public MDCAdapter getMDCAdapter() {
        return simple.getMDCAdapter();
    }

    @Override
    public String getRequestedApiVersion() {
        return simple.getRequestedApiVersion();
    }
}
