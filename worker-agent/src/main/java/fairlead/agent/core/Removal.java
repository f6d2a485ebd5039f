package fairlead.agent.core;

import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import java.util.Optional;

/** The removal of an attempt on the manager's order: its copy, then its pods, then the proof that none is left. */
final class Removal {
    private enum Order {
        NONE,
        REMOVE_UNLESS_ENDED,
        REMOVE
    }

    private final KnownCopy copy;
    private final RunPods pods;

    private Order order = Order.NONE;
    private boolean podsConfirmedGone;
    private boolean askedWhyItFailed;

    Removal(KnownCopy copy, RunPods pods) {
        this.copy = copy;
        this.pods = pods;
    }

    void order(boolean keepResult) {
        order = keepResult && order != Order.REMOVE ? Order.REMOVE_UNLESS_ENDED : Order.REMOVE;
    }

    boolean isOrdered() {
        return order == Order.REMOVE
                || (order == Order.REMOVE_UNLESS_ENDED && copy.ended().isEmpty());
    }

    /** The copy or a pod has been seen, so an earlier list that showed no pod proves nothing. */
    void somethingSeen() {
        podsConfirmedGone = false;
    }

    /** A job that ended by itself makes no more pods, so there the cache is proof enough. */
    boolean isComplete() {
        return isOrdered()
                && copy.latest().isEmpty()
                && pods.isEmpty()
                && (podsConfirmedGone || copy.ended().isPresent());
    }

    Optional<Exchange> next() {
        if (!isOrdered()) {
            return Optional.empty();
        }
        // The watch of failed pods may lag behind, and the pods go with the copy.
        if (!askedWhyItFailed
                && pods.failure() == null
                && copy.ended().filter(Copy::hasFailed).isPresent()) {
            return Optional.of(new Exchange(copy.listPods(), (reply, now) -> failedPodsListed(reply)));
        }
        if (copy.latest().isPresent()) {
            return copy.latest().filter(seen -> !seen.meta().deleting()).map(this::deleteCopy);
        }
        if (!pods.isEmpty()) {
            return pods.stream()
                    .filter(pod -> !pod.deleting() && !copy.deletedUids().contains(pod.uid()))
                    .findFirst()
                    .map(pod -> delete(ResourceType.POD, pod.key(), pod.uid()));
        }
        // The pod watch may lag behind, and another attempt starts on the strength of this answer.
        return isComplete()
                ? Optional.empty()
                : Optional.of(new Exchange(copy.listPods(), (reply, now) -> lastPodsListed(reply)));
    }

    /** What is left of an attempt that has stopped, or is being removed. */
    String remains() {
        if (!pods.isEmpty()) {
            return pods.lingering();
        }
        return copy.latest()
                .filter(seen -> seen.meta().deleting())
                .map(seen -> "the copy is held by finalizers: "
                        + Text.few(seen.meta().finalizers(), ", "))
                .orElse("");
    }

    /** A running copy is deleted only as last seen: if it has ended meanwhile, its result wins. */
    private Exchange deleteCopy(Copy target) {
        ResourceType type = target.kind().type();
        return copy.ended().isPresent()
                ? delete(type, copy.key(), target.meta().uid())
                : new Exchange(
                        Request.deleteUnchanged(type, target.meta()), (reply, now) -> copyDeleted(target, reply, now));
    }

    private boolean copyDeleted(Copy target, Reply reply, Instant now) {
        if (reply.isNotFound()) {
            copy.deleted(target.meta().uid());
        } else if (isAnswer(reply) && !(reply instanceof Reply.Ok ok && copy.learn(ok.body(), now))) {
            copy.lookUpAt(now);
        }
        return isAnswer(reply);
    }

    private Exchange delete(ResourceType type, ObjectKey key, String uid) {
        return new Exchange(Request.delete(type, key, uid), (reply, now) -> {
            if (isAnswer(reply)) {
                copy.deleted(uid);
            }
            return isAnswer(reply);
        });
    }

    /** Asked once: the cause is not worth holding a removal up for. */
    private boolean failedPodsListed(Reply reply) {
        askedWhyItFailed = true;
        if (reply instanceof Reply.Ok ok) {
            ok.body().path("items").forEach(pods::failed);
        }
        return true;
    }

    private boolean lastPodsListed(Reply reply) {
        podsConfirmedGone = reply instanceof Reply.Ok ok
                && ok.body().path("items").valueStream().allMatch(PodFacts::isFinished);
        return podsConfirmedGone;
    }

    private static boolean isAnswer(Reply reply) {
        return reply instanceof Reply.Ok || reply.isNotFound() || reply.isConflict();
    }
}
