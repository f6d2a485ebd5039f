package fairlead.manager.core.workers;

import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.Message;
import fairlead.api.review.ReviewRequest;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.lifecycle.model.JobReview;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.snapshot.ReviewBook;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Asks workers to review the pods of waiting jobs, and passes their answers on to the scheduler. Like jobs share a
 * review, and a worker is asked only once a plan or a user needs its answer.
 */
public final class OpenReviews {
    private static final class Topic {
        final ReviewRequest request;

        /** The workloads to reconcile when an answer comes, or can no longer come. */
        final Set<ObjectKey> waiting = new LinkedHashSet<>();

        Instant lastNeeded;

        Topic(ReviewRequest request, Instant now) {
            this.request = request;
            this.lastNeeded = now;
        }
    }

    /** A user's question that waits for answers. */
    private record Ticket(long number, String id, Instant deadline) {}

    private final WorkerRegistry workers;
    private final Scheduler scheduler;
    private final Consumer<ObjectKey> revisit;
    private final Consumer<Effect> effects;
    private final Map<String, Topic> byId = new LinkedHashMap<>();
    private final Map<ObjectKey, String> idByWorkload = new HashMap<>();
    private final Map<String, Integer> usersById = new HashMap<>();

    private final List<Ticket> tickets = new ArrayList<>();

    public OpenReviews(
            WorkerRegistry workers, Scheduler scheduler, Consumer<ObjectKey> revisit, Consumer<Effect> effects) {
        this.workers = workers;
        this.scheduler = scheduler;
        this.revisit = revisit;
        this.effects = effects;
    }

    public ReviewBook book() {
        return scheduler.snapshot().reviews();
    }

    /** A review stays open while any workload uses it. Empty says that this one uses none. */
    public void use(ObjectKey workload, Optional<String> id) {
        String before = id.isPresent() ? idByWorkload.put(workload, id.get()) : idByWorkload.remove(workload);
        id.ifPresent(latest -> usersById.merge(latest, 1, Integer::sum));
        if (before != null) {
            usersById.computeIfPresent(before, (same, users) -> users == 1 ? null : users - 1);
        }
    }

    /** Has the workload reconciled again when the next answer comes. */
    public void ask(ObjectKey workload, JobReview review, List<String> clusters, Instant now) {
        String id = review.id();
        Topic topic = open(id, review::request, clusters, now);
        if (clusters.stream().anyMatch(cluster -> book().of(id).of(cluster).isEmpty())) {
            topic.waiting.add(workload);
        } else {
            revisit.accept(workload);
        }
    }

    /** Gives {@link Effect.Reviewed} for the ticket once the clusters have answered, or have had their time. */
    public void askForUser(long ticket, JobReview review, List<String> clusters, Instant now) {
        open(review.id(), review::request, clusters, now);
        tickets.add(new Ticket(ticket, review.id(), now.plus(Timeouts.REVIEWS_FOR_EXPLAIN)));
    }

    /** Whether the cluster has been asked, and its answer is still to be expected. */
    public boolean isAwaited(String id, String cluster) {
        return book().asked(id).contains(cluster)
                && book().of(id).of(cluster).isEmpty()
                && sessionWith(cluster).isPresent();
    }

    /** Takes a message that the {@link WorkerRegistry} has seen already. */
    public void heard(Worker worker, Message message) {
        if (message instanceof Message.Inventory inventory) {
            worker.notices = Message.Notices.NONE;
            setReviewer(worker.name, inventory.reviews());
        } else if (message instanceof Message.Notices notices) {
            worker.notices = notices;
        } else if (message instanceof Message.Reviewed reviewed) {
            Topic topic = byId.get(reviewed.id());
            if (topic != null && book().asked(reviewed.id()).contains(worker.name)) {
                scheduler.setReviews(book().withAnswer(reviewed.id(), worker.name, reviewed.review()));
                wake(reviewed.id(), topic);
            }
        }
    }

    public void answerUsers(Instant now) {
        tickets.removeIf(ticket -> {
            boolean isDue = !now.isBefore(ticket.deadline()) || !isAnyAwaited(ticket.id());
            if (isDue) {
                effects.accept(new Effect.Reviewed(ticket.number()));
            }
            return isDue;
        });
    }

    /** Closes the reviews that nobody needs, and lets go of the workloads that wait for a cluster which has gone. */
    public void tick(Instant now) {
        book().reviewers().stream()
                .filter(name -> workers.find(name).isEmpty())
                .forEach(name -> setReviewer(name, false));
        byId.entrySet().removeIf(entry -> {
            String id = entry.getKey();
            Topic topic = entry.getValue();
            Set<String> asked = book().asked(id);
            topic.lastNeeded = usersById.containsKey(id) ? now : topic.lastNeeded;
            boolean isUnused = now.isAfter(topic.lastNeeded.plus(Timeouts.KEEP_UNUSED_REVIEW));
            if (isUnused
                    || (!topic.waiting.isEmpty()
                            && !asked.stream().allMatch(cluster -> isAwaitedOrAnswered(id, cluster)))) {
                wake(id, topic);
            }
            if (isUnused) {
                asked.forEach(cluster -> send(cluster, new Message.CloseReview(id)));
                scheduler.setReviews(book().without(id, asked));
            }
            return isUnused;
        });
    }

    private Topic open(String id, Supplier<ReviewRequest> request, List<String> clusters, Instant now) {
        Topic topic = byId.computeIfAbsent(id, first -> new Topic(request.get(), now));
        topic.lastNeeded = now;
        List<String> unasked = clusters.stream()
                .filter(cluster -> book().reviewers().contains(cluster)
                        && !book().asked(id).contains(cluster))
                .toList();
        unasked.forEach(cluster -> send(cluster, new Message.OpenReview(id, topic.request)));
        scheduler.setReviews(book().withAsked(id, unasked));
        return topic;
    }

    /** An agent has no open review after an inventory. Its earlier answers stand until it has given new ones. */
    private void setReviewer(String cluster, boolean reviews) {
        byId.forEach((id, topic) -> {
            boolean wasAsked = book().asked(id).contains(cluster);
            if (wasAsked && reviews) {
                send(cluster, new Message.OpenReview(id, topic.request));
            } else if (wasAsked) {
                scheduler.setReviews(book().without(id, Set.of(cluster)));
                wake(id, topic);
            }
        });
        Set<String> reviewers = new HashSet<>(book().reviewers());
        if (reviews ? reviewers.add(cluster) : reviewers.remove(cluster)) {
            scheduler.setReviews(book().withReviewers(reviewers));
        }
    }

    private boolean isAnyAwaited(String id) {
        return book().asked(id).stream().anyMatch(cluster -> isAwaited(id, cluster));
    }

    private boolean isAwaitedOrAnswered(String id, String cluster) {
        return book().of(id).of(cluster).isPresent() || sessionWith(cluster).isPresent();
    }

    /** The workloads stay on the list while any answer is to come, since they may wait for different clusters. */
    private void wake(String id, Topic topic) {
        topic.waiting.forEach(revisit);
        if (!isAnyAwaited(id)) {
            topic.waiting.clear();
        }
    }

    private void send(String cluster, Message message) {
        sessionWith(cluster).ifPresent(session -> effects.accept(new Effect.Send(session.id(), message)));
    }

    private Optional<Worker.Session> sessionWith(String cluster) {
        return workers.find(cluster).filter(Worker::isReachable).map(worker -> worker.session);
    }
}
