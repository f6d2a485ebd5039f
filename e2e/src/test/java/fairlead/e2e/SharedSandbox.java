package fairlead.e2e;

import fairlead.e2e.host.SandboxException;
import fairlead.e2e.sandbox.Build;
import fairlead.e2e.sandbox.Sandbox;
import fairlead.e2e.sandbox.WorkerSpec;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives a test the one sandbox of the whole run. Ask for a {@link Fleet} parameter, or for a {@link Sandbox} when the
 * test needs what only the sandbox can do.
 *
 * <p>After each test, the manager and agents are put back in order, and workers that the test added are removed.
 */
public final class SharedSandbox implements ParameterResolver, AfterEachCallback {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == Fleet.class || type == Sandbox.class;
    }

    @Override
    public Sandbox resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return once(context).sandbox();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        Sandbox sandbox = once(context).sandbox;
        if (sandbox == null) {
            return;
        }
        if (context.getExecutionException().isPresent()) {
            System.err.printf("%s failed; the sandbox's logs are in %s%n", context.getDisplayName(), sandbox.logs());
        }
        sandbox.manager().start();
        sandbox.manager().awaitReady();
        sandbox.workers().stream()
                .map(Fleet.Worker::name)
                .filter(name -> WorkerSpec.DEFAULTS.stream()
                        .noneMatch(spec -> spec.name().equals(name)))
                .forEach(sandbox::removeWorker);
        sandbox.restore();
    }

    private static Once once(ExtensionContext context) {
        return context.getRoot().getStore(Namespace.GLOBAL).computeIfAbsent(Once.class, key -> new Once(), Once.class);
    }

    /** A start that failed fails every test, and is not tried again for each. */
    private static final class Once implements AutoCloseable {
        private Sandbox sandbox;
        private RuntimeException failure;

        synchronized Sandbox sandbox() {
            if (sandbox == null && failure == null) {
                try {
                    Build build = Build.current();
                    sandbox = Sandbox.start(
                            build,
                            build.root().resolve("e2e/target/sandbox"),
                            WorkerSpec.DEFAULTS,
                            System.out::println);
                } catch (RuntimeException e) {
                    failure = e;
                }
            }
            if (failure != null) {
                throw new SandboxException("The sandbox did not start: " + failure.getMessage(), failure);
            }
            return sandbox;
        }

        @Override
        public void close() {
            if (sandbox != null) {
                sandbox.close();
            }
        }
    }
}
