package fairlead.manager.hub;

import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.devices.DeviceTypes;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kube.Events;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.Event;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.kube.OptionalWatches;
import fairlead.runtime.kube.OptionalWatches.State;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the queue-labelled jobs of every kind that the hub serves, and tells the core which kinds those are. It also
 * watches what jobs refer to and a hub may lack, such as the objects of dynamic resource allocation.
 */
public final class JobWatches {
    private static final Logger LOG = LoggerFactory.getLogger(JobWatches.class);

    private final OptionalWatches watches;
    private final KindRegistry registry;
    private final Consumer<Event> core;
    private final Consumer<Request> events;
    private Event.@Nullable Kinds announced;
    private Set<String> reported = Set.of();

    /** {@code events} takes the Kubernetes events that tell how each description has fared. */
    public JobWatches(
            Vertx vertx, KubeClient hub, KindRegistry registry, Consumer<Event> core, Consumer<Request> events) {
        this.watches = new OptionalWatches(
                vertx,
                hub,
                change -> core.accept(
                        change.type().equals(ResourceType.POD)
                                ? new Event.QueuedPod(change)
                                : new Event.Observed(change)));
        this.registry = registry;
        this.core = core;
        this.events = events;
    }

    /** Follows the registry's kinds. Returns whether each kind has been listed or found to be unavailable. */
    public boolean refresh() {
        JobKinds kinds = registry.current();
        if (announced == null || !announced.known().equals(kinds)) {
            List<ApiPath> collections = new ArrayList<>();
            for (JobKind kind : kinds.all()) {
                // The pods of another job may have its queue label, and those of a StatefulSet need not.
                collections.add(ApiPath.of(kind.type())
                        .labelled(kind instanceof PodKind ? PodNames.MANAGED : Names.QUEUE_LABEL));
                kind.referencedTypes().forEach(type -> collections.add(ApiPath.of(type)));
            }
            Stream.of(DeviceTypes.TEMPLATE, DeviceTypes.CLASS, DeviceTypes.SLICE)
                    .forEach(type -> collections.add(ApiPath.of(type)));
            watches.want(collections);
        }
        Set<String> listed = kinds.all().stream()
                .filter(kind -> watches.hasListed(kind.type()))
                .map(JobKind::name)
                .collect(Collectors.toCollection(TreeSet::new));
        Event.Kinds now = new Event.Kinds(kinds, listed);
        if (!now.equals(announced)) {
            announced = now;
            core.accept(now);
        }
        return watches.isSettled();
    }

    /** Keeps {@link #refresh} from returning true until every watch has caught up. Of all these, only jobs may be patched. */
    public void catchUp(CatchUp catchUp) {
        JobKinds kinds = registry.current();
        watches.catchUp(watch -> kinds.of(watch.type()).isPresent() ? catchUp.byMark(watch) : catchUp.byList(watch));
    }

    public void stop() {
        watches.stop();
    }

    /** Reports each description's state once, in the log and as an event on its ConfigMap. Only a leader may call it. */
    public void report() {
        Set<String> current = new HashSet<>();
        for (KindRegistry.ParsedKey key : registry.parsedKeys()) {
            Meta configMap = key.configMap();
            Optional<ResourceType> type = key.kind().found().map(JobKind::type);
            key.kind().fault().or(() -> type.flatMap(this::stateOf)).ifPresent(what -> {
                current.add(configMap.uid() + what);
                if (!reported.contains(configMap.uid() + what)) {
                    LOG.info("ConfigMap {}: {}", configMap.key(), what.message());
                    events.accept(
                            type.filter(known -> watches.state(known) instanceof State.Live)
                                            .isPresent()
                                    ? Events.normal(ResourceType.CONFIG_MAP, configMap, what, Instant.now())
                                    : Events.warning(ResourceType.CONFIG_MAP, configMap, what, Instant.now()));
                }
            });
        }
        reported = current;
    }

    private Optional<Problem> stateOf(ResourceType type) {
        State state = watches.state(type);
        if (state instanceof State.Faulty faulty) {
            String text = "On the hub, %s. Give the manager a role for it.";
            return Optional.of(new Problem("KindNotWatched", text.formatted(faulty.why())));
        }
        if (state instanceof State.Absent) {
            String text = "The hub does not serve %s %s. Install its CRD.";
            return Optional.of(new Problem("KindNotInstalled", text.formatted(type.qualifiedPlural(), type.version())));
        }
        return state instanceof State.Live
                ? Optional.of(new Problem("KindServed", "Fairlead now queues %s.".formatted(type.qualifiedPlural())))
                : Optional.empty();
    }
}
