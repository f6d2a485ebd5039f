package fairlead.runtime.logging;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;

/** Sets Logback up in code, which spares every start the XML parser. Logback finds this class as a service. */
public final class LogConfigurator extends ContextAwareBase implements Configurator {
    /** The documented way to set the level. The name is slf4j-simple's, and deployments already use it. */
    public static final String LEVEL_PROPERTY = "org.slf4j.simpleLogger.defaultLogLevel";

    @Override
    public ExecutionStatus configure(LoggerContext logs) {
        var console = new ConsoleAppender<ILoggingEvent>();
        console.setContext(logs);
        console.setTarget("System.err");
        var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
        encoder.setLayout(new LayoutBase<>() {
            @Override
            public String doLayout(ILoggingEvent event) {
                return LogFormat.current().write(event);
            }
        });
        console.setEncoder(encoder);
        console.start();
        Logger root = logs.getLogger(Logger.ROOT_LOGGER_NAME);
        root.addAppender(console);
        root.setLevel(Level.toLevel(System.getProperty(LEVEL_PROPERTY), Level.INFO));
        // Watch reports each failure once, in one line; fabric8 would add a stack trace for every retry.
        logs.getLogger("io.fabric8").setLevel(Level.ERROR);
        // These log an error for every pooled connection that a server closes. Callers report the requests that fail.
        logs.getLogger("io.vertx.core.http.impl.HttpClientConnection").setLevel(Level.OFF);
        logs.getLogger("io.vertx.core.http.HttpClientConnection").setLevel(Level.OFF);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }
}
