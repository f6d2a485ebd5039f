package fairlead.agent.core.attempt;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.copy.CopyTracker;
import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.faults.VanishedPod;
import fairlead.agent.core.pods.AttemptPods;
import fairlead.agent.core.pods.PodInfo;
import fairlead.agent.limits.Timeouts;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Finds out why a copy or its pods have failed before that is reported, since the hub cannot take a failure back, and
 * the watches of pods may lag behind that of copies. It also notes lost pods on the copy, where an agent that restarts
 * finds them.
 */
final class FailureInquiry {
    private enum Stage {
        NOT_FAILED,
        LIST_PODS,
        /** The list lacked pods that the watch has yet to show ending. */
        AWAIT_WATCH,
        LIST_EVENTS,
        LIST_SHUTDOWNS,
        DONE
    }

    private final CopyTracker copy;
    private final AttemptPods pods;
    private final Predicate<ResourceType> mayPatch;

    private Stage stage = Stage.NOT_FAILED;
    private boolean sawItRun;
    /** Whether the Job leaves its failed pods, so that a pod which has gone did not fail by itself. */
    private boolean keepsFailedPods;

    /** The failed pods in the copy's status. */
    private int counted;
    /** How many of those no list would show, since they have gone or were an earlier attempt's. */
    private int untraceable;

    private boolean isNoteRefused;
    private Set<String> listed = Set.of();
    private List<VanishedPod> vanished = List.of();
    private Instant waitUntil = Instant.MIN;
    private int failedLists;

    FailureInquiry(CopyTracker copy, AttemptPods pods, Predicate<ResourceType> mayPatch) {
        this.copy = copy;
        this.pods = pods;
        this.mayPatch = mayPatch;
    }

    void copySeen(Copy seen) {
        if (stage != Stage.NOT_FAILED) {
            return;
        }
        if (!seen.isFailing()) {
            sawItRun = true;
            countFailedPods(seen);
            return;
        }
        // A copy loses its finalizer once the hub has its result, and a pod shows its own cause.
        boolean isKnown = seen.kind() instanceof PodKind
                || (!sawItRun && !seen.meta().finalizers().contains(Names.RESULT_FINALIZER));
        stage = isKnown ? Stage.DONE : Stage.LIST_PODS;
        keepsFailedPods = seen.isBatchJob()
                && Json.text(seen.object().at("/spec/template/spec/restartPolicy"))
                        .equals("Never");
    }

    /** The pods that a deletion kills are not reported as failed. */
    private void countFailedPods(Copy seen) {
        if (!seen.meta().deleting()) {
            counted = seen.progress().failed();
        }
        if (seen.meta().annotations().containsKey(Names.AWAITS_PROGRESS_ANNOTATION)) {
            untraceable = counted;
        }
    }

    /** A copy that fails because it was deleted has no result to explain. */
    boolean isUnderWay() {
        if (stage == Stage.NOT_FAILED) {
            return counted > untraceable + pods.lost().endsSeen()
                    && !copy.result().hasEnded();
        }
        return stage != Stage.DONE
                && (copy.result().hasEnded()
                        || copy.latest().filter(seen -> !seen.meta().deleting()).isPresent());
    }

    /** Call only while the inquiry is under way. It may end without a request. */
    Optional<Exchange> next(Instant now) {
        if (stage == Stage.AWAIT_WATCH) {
            awaitWatch(now);
        }
        return switch (stage) {
            case NOT_FAILED -> Optional.of(listFailedPods(counted));
            case LIST_PODS -> Optional.of(new Exchange(copy.listPods(), this::podsListed));
            case LIST_EVENTS ->
                Optional.of(listEvents(copy.key().namespace(), "involvedObject.kind=Pod", this::podEventsListed));
            // A node has no namespace, so its events are kept in the default one.
            case LIST_SHUTDOWNS ->
                Optional.of(listEvents("default", "involvedObject.kind=Node,reason=Shutdown", this::shutdownsListed));
            case AWAIT_WATCH, DONE -> Optional.empty();
        };
    }

    /** The write that notes newly lost pods on the copy. */
    Optional<Exchange> note() {
        return copy.latest()
                .filter(seen -> !isNoteRefused
                        && !(seen.kind() instanceof PodKind)
                        && (copy.result().hasEnded()
                                ? seen.isFailing()
                                : !seen.meta().deleting())
                        && mayPatch.test(seen.kind().type()))
                .flatMap(seen -> pods.lost().newNote().map(note -> {
                    ObjectNode patch = Json.object();
                    patch.withObject("/metadata/annotations").put(Names.LOST_PODS_ANNOTATION, note);
                    return new Exchange(seen.patch(patch), (reply, now) -> {
                        isNoteRefused = reply.forbidsChange()
                                || (reply instanceof Reply.Ok ok
                                        && !Meta.annotation(ok.body(), Names.LOST_PODS_ANNOTATION)
                                                .equals(note));
                        return copy.changed(seen, reply, now) || isNoteRefused;
                    });
                }));
    }

    /** Looks for the failed pods that a copy has counted while it runs on, and that no watch has shown. */
    private Exchange listFailedPods(int sought) {
        return new Exchange(copy.listPods(), (reply, now) -> {
            if (reply instanceof Reply.Ok ok) {
                copy.podsIn(ok.body()).forEach(pods::failed);
            } else if (isWorthRepeating(reply)) {
                return false;
            }
            untraceable = Math.max(0, sought - pods.lost().endsSeen());
            failedLists = 0;
            return true;
        });
    }

    private boolean podsListed(Reply reply, Instant now) {
        if (!(reply instanceof Reply.Ok ok)) {
            return givesUp(reply);
        }
        List<JsonNode> found = copy.podsIn(ok.body()).toList();
        failedLists = 0;
        found.forEach(pods::failed);
        listed = found.stream().map(pod -> Meta.of(pod).uid()).collect(Collectors.toSet());
        waitUntil = now.plus(Timeouts.POD_WATCH_LAG);
        awaitWatch(now);
        return true;
    }

    private void awaitWatch(Instant now) {
        if (now.isBefore(waitUntil) && !pods.stream().map(PodInfo::uid).allMatch(listed::contains)) {
            stage = Stage.AWAIT_WATCH;
        } else {
            stage = mayHaveMissedPods() && keepsFailedPods && !isExplained() ? Stage.LIST_EVENTS : Stage.DONE;
        }
    }

    /** Whether the known losses account for the failure, and for each index that has failed. */
    private boolean isExplained() {
        Progress all = copy.latest().map(Copy::progress).orElse(Progress.NONE);
        return pods.lost()
                .fault()
                .filter(fault -> all.withFailures(0, fault.losses().indexes())
                        .failedIndexes()
                        .isEmpty())
                .isPresent();
    }

    /** A copy that is cleaned up takes its pods along, and a watch that was broken meanwhile never shows their end. */
    private boolean mayHaveMissedPods() {
        return !sawItRun
                || (pods.lost().endsSeen() == 0
                        && copy.latest().filter(seen -> seen.meta().deleting()).isPresent());
    }

    private Exchange listEvents(String namespace, String selector, Consumer<JsonNode> take) {
        Request list = Request.list(ResourceType.EVENT, namespace, Map.of())
                .with("fieldSelector", selector)
                .with("limit", Integer.toString(Timeouts.MAX_POD_EVENTS));
        return new Exchange(list, (reply, now) -> {
            if (!(reply instanceof Reply.Ok ok)) {
                return givesUp(reply);
            }
            failedLists = 0;
            take.accept(ok.body().path("items"));
            return true;
        });
    }

    /** Only their events still say where the pods ran that were deleted while no agent watched. */
    private void podEventsListed(JsonNode events) {
        vanished = copy.latest().stream()
                .flatMap(seen -> VanishedPod.in(events, seen.meta()).stream())
                .filter(pod -> !listed.contains(pod.uid()))
                .toList();
        vanished.forEach(pods.lost()::podVanished);
        stage = !isExplained() && vanished.stream().anyMatch(VanishedPod::wasKilled)
                ? Stage.LIST_SHUTDOWNS
                : Stage.DONE;
    }

    private void shutdownsListed(JsonNode events) {
        vanished.forEach(pod -> pod.endInShutdown(events).ifPresent(pods.lost()::podEnded));
        stage = Stage.DONE;
    }

    /** The cause is not worth holding up a report for long. */
    private boolean isWorthRepeating(Reply failure) {
        return failure.isTransient() && ++failedLists < Timeouts.MAX_INQUIRY_LISTS;
    }

    private boolean givesUp(Reply failure) {
        if (!isWorthRepeating(failure)) {
            stage = Stage.DONE;
        }
        return stage == Stage.DONE;
    }
}
