package fairlead.manager.hub;

import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Events;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.Event;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.kube.OptionalWatches;
import fairlead.runtime.kube.OptionalWatches.State;
import fairlead.runtime.kube.Watch;
import io.vertx.core.Vertx;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches the queue-labelled jobs of every kind that the hub serves, and keeps the core told which those are. */
public final class JobWatches {
    private static final Logger LOG = LoggerFactory.getLogger(JobWatches.class);

    private final OptionalWatches watches;
    private final KindRegistry registry;
    private final Consumer<Event> core;
    private final Consumer<Request> events;
    private Event.@Nullable Kinds told;
    private Set<String> said = Set.of();

    /** {@code events} takes the Kubernetes events that tell how each description has fared. */
    public JobWatches(
            Vertx vertx, KubeClient hub, KindRegistry registry, Consumer<Event> core, Consumer<Request> events) {
        this.watches = new OptionalWatches(vertx, hub, change -> core.accept(new Event.Observed(change)));
        this.registry = registry;
        this.core = core;
        this.events = events;
    }

    /** Call regularly. Returns whether every kind has been either listed or found to be unavailable. */
    public boolean refresh() {
        JobKinds kinds = registry.current();
        if (told == null || !told.known().equals(kinds)) {
            List<Watch.Scope> scopes = new ArrayList<>();
            for (JobKind kind : kinds.all()) {
                scopes.add(Watch.Scope.all(kind.type()).labelled(Names.QUEUE_LABEL));
                kind.referencedTypes().forEach(type -> scopes.add(Watch.Scope.all(type)));
            }
            watches.want(scopes);
        }
        Set<String> listed = kinds.all().stream()
                .filter(kind -> watches.hasListed(kind.type()))
                .map(JobKind::name)
                .collect(Collectors.toCollection(TreeSet::new));
        Event.Kinds now = new Event.Kinds(kinds, listed);
        if (!now.equals(told)) {
            told = now;
            core.accept(now);
        }
        report();
        return watches.isSettled();
    }

    public void stop() {
        watches.stop();
    }

    private void report() {
        Set<String> saying = new HashSet<>();
        for (KindRegistry.ParsedKey verdict : registry.parsedKeys()) {
            outcome(verdict).ifPresent(outcome -> {
                String id = verdict.configMap().uid() + outcome;
                saying.add(id);
                if (!said.contains(id)) {
                    LOG.info("ConfigMap {}: {}", verdict.configMap().key(), outcome.message());
                    boolean warning = !outcome.reason().equals("KindServed");
                    events.accept(
                            warning
                                    ? Events.warning(
                                            KindRegistry.CONFIG_MAP, verdict.configMap(), outcome, Instant.now())
                                    : Events.normal(
                                            KindRegistry.CONFIG_MAP, verdict.configMap(), outcome, Instant.now()));
                }
            });
        }
        said = saying;
    }

    private Optional<Problem> outcome(KindRegistry.ParsedKey verdict) {
        if (verdict.kind().isEmpty()) {
            return Optional.of(
                    new Problem("InvalidKind", "Key %s cannot be used. %s".formatted(verdict.key(), verdict.error())));
        }
        ResourceType type = verdict.kind().get().type();
        State state = watches.state(type);
        if (state instanceof State.Faulty faulty) {
            return Optional.of(new Problem(
                    "KindNotWatched", "On the hub, %s. Give the manager a role for it.".formatted(faulty.why())));
        }
        if (state instanceof State.Absent) {
            return Optional.of(new Problem(
                    "KindNotInstalled",
                    "The hub does not serve %s %s. Install its CRD."
                            .formatted(type.qualifiedPlural(), type.version())));
        }
        return state instanceof State.Live
                ? Optional.of(new Problem("KindServed", "Fairlead now queues %s.".formatted(type.qualifiedPlural())))
                : Optional.empty();
    }
}
