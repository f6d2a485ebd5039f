package fairlead.e2e.harness;

import fairlead.e2e.backend.Backend;
import fairlead.e2e.backend.KubeconfigFleet;
import fairlead.e2e.operators.RealOperators;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.HubSpec;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.host.SandboxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/**
 * Gives a test the one sandbox of the whole run, or that of its {@link OwnSandbox} class. Ask for a {@link Fleet}
 * parameter, or for a {@link Sandbox} when the test needs what only the sandbox can do. On another {@link Backend}, only
 * {@link Portable} tests run, and they are given its fleet.
 *
 * <p>Tests use it at the same time unless they are {@link Exclusive}. After an exclusive test, the manager and agents are put
 * back in order, and workers that the test added are removed.
 */
public final class SandboxExtension
        implements ExecutionCondition, ParameterResolver, BeforeEachCallback, AfterEachCallback {
    private static final String UPSTREAM = "FAIRLEAD_UPSTREAM";

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        if (Backend.current() != Backend.SANDBOX
                && context.getTestMethod().isPresent()
                && !context.getTags().contains(Portable.TAG)) {
            return ConditionEvaluationResult.disabled("it runs only in the sandbox");
        }
        OwnSandbox own = context.getRequiredTestClass().getAnnotation(OwnSandbox.class);
        return own != null
                        && !own.upstreamCrds().isEmpty()
                        && System.getenv().getOrDefault(UPSTREAM, "").isEmpty()
                ? ConditionEvaluationResult.disabled(UPSTREAM + " does not name a folder with Kueue's CRDs")
                : ConditionEvaluationResult.enabled("the sandbox has all it needs");
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == Fleet.class || (type == Sandbox.class && Backend.current() == Backend.SANDBOX);
    }

    @Override
    public Fleet resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return lazyFleet(context).fleet();
    }

    @Override
    public void beforeEach(ExtensionContext context) throws InterruptedException {
        LazyFleet lazy = lazyFleet(context);
        lazy.lock.acquire(mode(context), context, lazy::fleet);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        Fleet fleet = lazyFleet(context).fleet;
        if (fleet instanceof KubeconfigFleet given && !mode(context).isShared()) {
            given.restore();
        }
        if (!(fleet instanceof Sandbox sandbox)) {
            return;
        }
        if (context.getExecutionException().isPresent()) {
            System.err.printf("%s failed; the sandbox's logs are in %s%n", context.getDisplayName(), sandbox.logs());
        }
        if (mode(context).isShared()) {
            return;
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

    private static FleetLock.Mode mode(ExtensionContext context) {
        Optional<Exclusive> exclusive = AnnotationSupport.findAnnotation(context.getTestMethod(), Exclusive.class)
                .or(() -> AnnotationSupport.findAnnotation(context.getTestClass(), Exclusive.class));
        if (exclusive.isPresent()) {
            return exclusive.get().onTheMachine() ? FleetLock.Mode.WHOLE_MACHINE : FleetLock.Mode.WHOLE_FLEET;
        }
        if (AnnotationSupport.isAnnotated(context.getTestMethod(), Heavy.class)) {
            return FleetLock.Mode.HEAVY;
        }
        return AnnotationSupport.isAnnotated(context.getTestMethod(), LongWait.class)
                ? FleetLock.Mode.LONG_WAIT
                : FleetLock.Mode.SHARED;
    }

    private static LazyFleet lazyFleet(ExtensionContext context) {
        OwnSandbox own = context.getRequiredTestClass().getAnnotation(OwnSandbox.class);
        if (own == null) {
            return context.getRoot()
                    .getStore(Namespace.GLOBAL)
                    .computeIfAbsent(
                            LazyFleet.class,
                            key -> new LazyFleet(
                                    FleetLock.ON_THE_MACHINE, "sandbox", HubSpec.DEFAULT, WorkerSpec.DEFAULTS),
                            LazyFleet.class);
        }
        ExtensionContext ofClass = context;
        while (ofClass.getTestMethod().isPresent()) {
            ofClass = ofClass.getParent().orElseThrow();
        }
        Class<?> owner = context.getRequiredTestClass();
        HubSpec hub = hubOf(own);
        List<WorkerSpec> workers =
                WorkerSpec.DEFAULTS.stream().map(WorkerSpec::withoutOperators).toList();
        return ofClass.getStore(Namespace.GLOBAL)
                .computeIfAbsent(
                        owner,
                        key -> new LazyFleet(new FleetLock(), owner.getSimpleName(), hub, workers),
                        LazyFleet.class);
    }

    private static HubSpec hubOf(OwnSandbox own) {
        HubSpec base = own.configurationFile().isEmpty()
                ? HubSpec.DEFAULT
                : HubSpec.DEFAULT.configuredBy(Build.current().file(own.configurationFile()));
        HubSpec hub = (own.replicated() ? base.replicated() : base).configured(own.configuration());
        return own.upstreamCrds().isEmpty()
                ? hub
                : hub.withKueueCrds(Path.of(System.getenv(UPSTREAM), "crds", own.upstreamCrds()));
    }

    /**
     * A fleet that is started on first use. If the start fails, every test fails with that error, and none tries again.
     */
    private static final class LazyFleet implements AutoCloseable {
        private final FleetLock lock;
        private final String directory;
        private final HubSpec hub;
        private final List<WorkerSpec> workers;
        private volatile Fleet fleet;
        private RuntimeException failure;

        LazyFleet(FleetLock lock, String directory, HubSpec hub, List<WorkerSpec> workers) {
            this.lock = lock;
            this.directory = directory;
            this.hub = hub;
            this.workers = workers;
        }

        synchronized Fleet fleet() {
            if (fleet == null && failure == null) {
                try {
                    Build build = Build.current();
                    Path home = build.root().resolve("e2e/target/" + directory);
                    fleet = Backend.current() == Backend.SANDBOX
                            ? startSandbox(build, home)
                            : Backend.current().open(build);
                } catch (RuntimeException e) {
                    failure = e;
                }
            }
            if (failure != null) {
                throw new SandboxException("The fleet did not start: " + failure.getMessage(), failure);
            }
            return fleet;
        }

        private Sandbox startSandbox(Build build, Path home) {
            return RealOperators.directory()
                    .map(programs -> RealOperators.startSandbox(build, programs))
                    .orElseGet(() -> Sandbox.start(build, home, hub, workers, System.out::println));
        }

        @Override
        public void close() throws Exception {
            if (fleet instanceof AutoCloseable open) {
                open.close();
            }
        }
    }
}
