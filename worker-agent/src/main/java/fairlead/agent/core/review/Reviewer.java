package fairlead.agent.core.review;

import fairlead.agent.core.cluster.NodeUsage;
import fairlead.agent.core.cluster.OwnerLimits;
import fairlead.agent.core.cluster.Residents;
import fairlead.agent.core.devices.DeviceTerms;
import fairlead.agent.core.devices.PodClaims;
import fairlead.agent.core.devices.WorkerDevices;
import fairlead.agent.core.fields.DryRuns;
import fairlead.agent.limits.Timeouts;
import fairlead.api.fairness.FairSlots;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.nodes.InterPodRules;
import fairlead.api.protocol.Message;
import fairlead.api.review.PodChanges;
import fairlead.api.review.Review;
import fairlead.api.review.ReviewRequest;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * Keeps the answers to the manager's open reviews up to date. What takes requests is looked at again from time to time.
 * What the agent watches anyway changes an answer at once.
 */
public final class Reviewer {
    /** A request for a review. It stores nothing on the worker, so it needs no Lease. */
    public static final class Query {
        private final StandingReview review;
        private final Request request;

        private Query(StandingReview review, Request request) {
            this.review = review;
            this.request = request;
        }

        public Request request() {
            return request;
        }
    }

    private record Scope(String namespace, String kind) {
        static Scope of(ReviewRequest request) {
            return new Scope(request.namespace(), request.kind());
        }
    }

    private record RealRefusal(String namespace, String message) {}

    private final NodeUsage nodes;
    private final OwnerLimits limits;
    private final Intake intake;
    private final Map<String, StandingReview> open = new LinkedHashMap<>();
    private final Map<String, Review> sent = new HashMap<>();
    private final Set<String> outdated = new LinkedHashSet<>();

    /** Where the worker has suspended a copy, that copy. It is tried as a dry run until it passes, or for a time at most. */
    private final Map<Scope, StandingReview> suspended = new LinkedHashMap<>();

    /** The reviews whose look is under way, the oldest first. */
    private final Set<StandingReview> looking = new LinkedHashSet<>();

    /** By id, the namespace of each open review whose own copy the worker would suspend. */
    private final Map<String, String> suspendedOwnCopies = new TreeMap<>();

    private final Set<String> denied = new TreeSet<>();
    private List<String> uncreated = List.of();
    private Message.Notices sentNotices = Message.Notices.NONE;
    private final Deque<RealRefusal> realRefusals = new ArrayDeque<>();
    /** By id, what the pods of each open review ask for that may be devices. */
    private final Map<String, Set<PodClaims>> claims = new HashMap<>();

    private boolean claimsAreOutdated;
    private boolean hadPlaceholders;
    private boolean interestIsOutdated;
    private final FairSlots slots = new FairSlots(Timeouts.MAX_REVIEW_REQUESTS_IN_FLIGHT);

    public Reviewer(String origin, NodeUsage nodes, OwnerLimits limits) {
        this.intake = new Intake(origin, limits);
        this.nodes = nodes;
        this.limits = limits;
    }

    public WorkerDevices devices() {
        return nodes.devices();
    }

    public void open(String id, ReviewRequest request, JobKind kind) {
        close(id);
        StandingReview review = new StandingReview(id, request, kind);
        open.put(id, review);
        look(review);
    }

    public void close(String id) {
        StandingReview review = open.remove(id);
        interestIsOutdated |= review != null && review.hasInterest();
        looking.remove(review);
        sent.remove(id);
        claimsAreOutdated |= claims.remove(id) != null;
        suspendedOwnCopies.remove(id);
    }

    /** For a new inventory, after which the manager opens again what it still needs. */
    public void closeAll() {
        List.copyOf(open.keySet()).forEach(this::close);
        sentNotices = Message.Notices.NONE;
        nodes.devices().forgetSentModels();
        surveyDevices();
    }

    /** Call when the owner's limits or a ResourceQuota have changed. */
    public void reconsiderAll() {
        outdated.addAll(open.keySet());
    }

    /** Passes these notices on with those of the reviews. */
    public void setUncreated(List<String> why) {
        uncreated = why;
    }

    /** The worker has suspended this copy as it created it, and so will the next of its kind in that namespace. */
    public void noteSuspended(JobKind kind, ObjectNode copy) {
        ObjectNode renamed = copy.deepCopy();
        renamed.withObjectProperty("metadata").put("name", DryRuns.NAME);
        ReviewRequest request = new ReviewRequest(ObjectKey.of(copy).namespace(), kind.name(), List.of(), renamed);
        StandingReview witness = new StandingReview(request.id(), request, kind);
        if (suspended.putIfAbsent(Scope.of(request), witness) == null) {
            look(witness);
            reconsiderAll();
        }
    }

    /** The worker has refused pods of a running copy, which bears out a dry run that it refuses in the same way. */
    public void notePodsRefused(String namespace, String message) {
        RealRefusal refusal = new RealRefusal(namespace, message);
        if (!realRefusals.contains(refusal)) {
            realRefusals.addFirst(refusal);
        }
        if (realRefusals.size() > Timeouts.MAX_REMEMBERED_REFUSALS) {
            realRefusals.removeLast();
        }
    }

    /** Starts only a few new looks, which bounds the load that a long queue puts on the worker. */
    public void tick(Instant now) {
        Stream.concat(open.values().stream(), suspended.values().stream())
                .filter(review -> !now.isBefore(review.nextLook()))
                .sorted(Comparator.comparing(StandingReview::nextLook))
                .limit(Timeouts.MAX_LOOKS_PER_TICK)
                .forEach(this::look);
        if (suspended.values().removeIf(witness -> witness.isOlderThan(Timeouts.DISTRUST_AFTER_SUSPENSION, now))) {
            reconsiderAll();
        }
        if (hadPlaceholders != nodes.hasPlaceholders()) {
            hadPlaceholders = nodes.hasPlaceholders();
            reconsiderAll();
        }
    }

    /** The requests to send now. Each must be answered through {@link #replied}. */
    public List<Query> takeQueries(Instant now) {
        List<Query> queries = new ArrayList<>();
        for (Iterator<StandingReview> each = looking.iterator(); each.hasNext(); ) {
            StandingReview review = each.next();
            String namespace = review.request.namespace();
            if (!slots.hasRoomFor(namespace)) {
                continue;
            }
            // Nothing is read in a namespace that the worker's owner has closed.
            if (ownersRefusal(review).isPresent()) {
                outdated.add(review.id);
            } else if (review.advance(intake, now)) {
                looked(review);
                each.remove();
            } else {
                for (Request request : review.takeRequests(slots.roomFor(namespace))) {
                    queries.add(new Query(review, request));
                    slots.take(namespace, 0);
                }
            }
        }
        return queries;
    }

    public void replied(Query query, Reply reply) {
        slots.release(query.review.request.namespace(), 0);
        query.review.replied(query.request, reply);
        String right = (query.request.writes() ? "create " : "get ")
                + query.request.type().qualifiedPlural();
        if (reply.lacksRight()) {
            denied.add(right);
        } else if (!reply.isTransient()) {
            denied.remove(right);
        }
    }

    /** The answers and notices that have changed. The nodes must be reported after this call, and ahead of its result. */
    public List<Message> takeMessages() {
        List<InterPodRules.Term> aversions = nodes.residents().takeNewAversions();
        if (!aversions.isEmpty()) {
            open.forEach((id, review) -> {
                if (review.pods().anyMatch(pod -> aversions.stream().anyMatch(term -> term.selects(pod.rules())))) {
                    outdated.add(id);
                }
            });
        }
        surveyDevices();
        List<Message> messages = new ArrayList<>();
        // The manager must know what a device costs before an answer lets it admit a job.
        nodes.devices().takeModels().map(Message.DeviceModels::new).ifPresent(messages::add);
        for (String id : outdated) {
            Optional.ofNullable(open.get(id))
                    .flatMap(this::answer)
                    .filter(answer -> !answer.equals(sent.put(id, answer)))
                    .ifPresent(answer -> messages.add(new Message.Reviewed(id, answer)));
        }
        outdated.clear();
        if (interestIsOutdated) {
            interestIsOutdated = false;
            nodes.residents().setInterest(interest());
        }
        Message.Notices notices = new Message.Notices(
                List.copyOf(denied),
                Stream.concat(suspended.keySet().stream().map(Scope::namespace), suspendedOwnCopies.values().stream())
                        .distinct()
                        .toList(),
                uncreated);
        if (!notices.equals(sentNotices)) {
            sentNotices = notices;
            messages.add(notices);
        }
        return messages;
    }

    private void surveyDevices() {
        if (claimsAreOutdated) {
            claimsAreOutdated = false;
            nodes.devices()
                    .setReviewed(claims.values().stream().flatMap(Set::stream).collect(Collectors.toSet()));
        }
        nodes.devices().refresh();
        if (nodes.devices().takeTermsHaveChanged()) {
            outdated.addAll(claims.keySet());
        }
    }

    private void look(StandingReview review) {
        review.startLook();
        looking.add(review);
    }

    private void looked(StandingReview review) {
        outdated.add(review.id);
        interestIsOutdated |= review.hasInterest();
        Set<PodClaims> asked = review.claims().collect(Collectors.toSet());
        if (!asked.isEmpty()) {
            claimsAreOutdated |= !asked.equals(claims.put(review.id, asked));
        }
        boolean isSuspended = open.containsKey(review.id)
                && review.findings().filter(Findings::suspendsCopy).isPresent();
        suspendedOwnCopies.compute(review.id, (same, before) -> isSuspended ? review.request.namespace() : null);
        boolean passes = review.findings()
                .filter(found -> !found.suspendsCopy() && !found.isProvisional())
                .isPresent();
        if (passes && suspended.remove(Scope.of(review.request), review)) {
            reconsiderAll();
        }
    }

    private Optional<Review> answer(StandingReview review) {
        Optional<String> refusal = ownersRefusal(review).map(why -> "would refuse the copy: " + why);
        if (refusal.isPresent()) {
            return Optional.of(new Review(Map.of(), new Review.Objection(refusal.get(), true)));
        }
        return review.findings().map(found -> {
            Map<String, PodChanges> changes = new HashMap<>();
            found.pods().forEach((podSet, pod) -> changes.put(podSet, pod.on(nodes)));
            changes.values().removeIf(change -> !change.changesAnything());
            return new Review(
                    changes,
                    found.suspendsCopy() || suspended.containsKey(Scope.of(review.request))
                            ? new Review.Objection("would refuse the copy: " + Copies.TAKEN_BY_ANOTHER_QUEUE, true)
                            : devicesObjection(review)
                                    .or(() -> found.objection().map(why -> confirmed(why, review.request)))
                                    .orElse(null));
        });
    }

    private Optional<Review.Objection> devicesObjection(StandingReview review) {
        return review.claims()
                .flatMap(pod -> nodes.devices().termsFor(pod) instanceof DeviceTerms.Refused refused
                        ? Stream.of(refused.why())
                        : Stream.<String>empty())
                .min(Comparator.naturalOrder())
                .map(why -> new Review.Objection(why, true));
    }

    /** The copy is sent only for a job that some worker has refused. */
    private Review.Objection confirmed(Review.Objection objection, ReviewRequest request) {
        boolean isBorneOut = request.copy() != null
                && realRefusals.stream()
                        .anyMatch(real -> real.namespace().equals(request.namespace())
                                && DryRunPod.isConfirmedBy(objection, real.message()));
        return new Review.Objection(objection.why(), objection.certain() || isBorneOut);
    }

    private Optional<String> ownersRefusal(StandingReview review) {
        return limits.refusal(review.kind.type(), review.request.namespace());
    }

    private Residents.Interest interest() {
        Set<InterPodRules.Term> terms = new HashSet<>();
        Set<Integer> ports = new HashSet<>();
        open.values().stream().flatMap(StandingReview::pods).forEach(pod -> {
            terms.addAll(pod.watched());
            pod.rules().hostPorts().forEach(port -> ports.add(port.port()));
        });
        return new Residents.Interest(terms, ports);
    }
}
