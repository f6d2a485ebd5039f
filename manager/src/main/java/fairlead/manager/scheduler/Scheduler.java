package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeRoom;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The global queue, the quota in use and the room on every cluster, updated by deltas. The same updates always
 * give the same decisions. Not thread-safe.
 */
public final class Scheduler {
    public record Decision(ObjectKey workload, Placement placement) {}

    private final Rules rules;
    private final Clusters clusters = new Clusters();
    private final Holders holders = new Holders();
    private final Earmarks earmarks = new Earmarks();
    private final Map<ObjectKey, Claim> claims = new HashMap<>();
    private final NavigableSet<Applicant> waiting = new TreeSet<>();

    /** Jobs that have not had an answer yet. The others need a new one only if something has changed for them. */
    private final NavigableSet<Applicant> arrivals = new TreeSet<>();

    /** What was set aside for each job just dispatched. It gets that back if the admission is not stored after all. */
    private final Map<ObjectKey, Earmarks.Earmark> redeemed = new HashMap<>();

    private Map<String, QuotaQueue> queues = Map.of();
    private boolean changed;
    private Instant nextStarvation = Instant.MAX;

    public Scheduler(Rules rules) {
        this.rules = rules;
    }

    /** Every active queue must be in the trees. */
    public void setQueues(Map<String, QuotaQueue> active, QuotaTrees trees) {
        changed |= holders.setTrees(trees);
        // What is set aside rests on the flavors and checks of its queue.
        changed |= earmarks.dropIf(queue -> !Objects.equals(active.get(queue), queues.get(queue)))
                || !active.equals(queues);
        redeemed.values()
                .removeIf(earmark -> !Objects.equals(active.get(earmark.queue()), queues.get(earmark.queue())));
        queues = Map.copyOf(active);
    }

    public void setSite(Site site) {
        changed |= clusters.put(site);
    }

    public void removeSite(String name) {
        changed |= clusters.remove(name);
    }

    public void replaceNodes(String cluster, Collection<NodeRoom> nodes) {
        clusters.room(cluster).clear();
        clusters.room(cluster).update(nodes, List.of());
        changed = true;
    }

    public void updateNodes(String cluster, Collection<NodeRoom> nodes, Collection<String> removed) {
        if (!nodes.isEmpty() || !removed.isEmpty()) {
            clusters.room(cluster).update(nodes, removed);
            changed = true;
        }
    }

    /** The cluster's nodes as last reported. */
    public Collection<NodeRoom> nodes(String cluster) {
        return clusters.room(cluster).reported();
    }

    public Forecast forecastOf(ObjectKey workload) {
        return holding(claims.get(workload))
                .map(held -> clusters.room(held.admission().cluster()))
                .map(room -> new Forecast(room.hostsOf(workload), room.poolsOf(workload)))
                .orElse(Forecast.NONE);
    }

    public boolean holdsQuota(ObjectKey workload) {
        return holding(claims.get(workload)).isPresent();
    }

    /** The jobs that wait for a queue's quota, in the order in which a round takes them. */
    public List<ObjectKey> line(String queue) {
        return inLine(queue).sorted(turnOrder()).map(Applicant::key).toList();
    }

    /** How many are before a job in its queue's line, or would be. */
    public int aheadOf(ObjectKey workload, Claim.Waiting claim) {
        Applicant job = new Applicant(workload, claim, Optional.empty());
        Comparator<Applicant> order = turnOrder();
        return (int) inLine(job.queue())
                .filter(other -> order.compare(other, job) < 0)
                .count();
    }

    /** Empty unless the job wants an answer. It changes nothing. */
    public Optional<Appraisal> appraise(ObjectKey workload) {
        return appraise(workload, claims.get(workload));
    }

    /** The same for a claim that nobody has made. */
    public Optional<Appraisal> appraise(ObjectKey workload, @Nullable Claim claim) {
        return Applicant.of(workload, claim)
                .flatMap(job -> Optional.ofNullable(queues.get(job.queue())).map(queue -> {
                    Clusters fleet = clusters.scratch();
                    return new Appraiser(
                                    new View(job, queue, rules, holders, fleet, earmarks), fleet, earmarks.of(workload))
                            .appraise(aheadOf(workload, job.claim()));
                }));
    }

    public void setClaim(ObjectKey workload, Claim claim) {
        Claim before = claim instanceof Claim.None ? claims.remove(workload) : claims.put(workload, claim);
        if (claim.equals(before)) {
            return;
        }
        Optional<Applicant> applicant = Applicant.of(workload, claim);
        Applicant.of(workload, before).ifPresent(left -> {
            waiting.remove(left);
            arrivals.remove(left);
            changed |= isStrict(left);
            if (applicant
                    .filter(again -> again.queue().equals(left.queue())
                            && again.need().podSets().equals(left.need().podSets()))
                    .isEmpty()) {
                changed |= earmarks.set(workload, Optional.empty());
            }
        });
        Optional<Earmarks.Earmark> unspent = Optional.ofNullable(redeemed.remove(workload));
        if (unspent.isPresent() && applicant.filter(unspent.get()::isFor).isPresent()) {
            earmarks.set(workload, unspent);
        }
        Optional<Claim.Holding> holding = holding(claim);
        holding(before).ifPresent(held -> {
            holders.remove(workload, held);
            String cluster = held.admission().cluster();
            if (holding.filter(again -> again.admission().cluster().equals(cluster))
                    .isEmpty()) {
                clusters.room(cluster).promise(workload, List.of());
            }
            changed = true;
        });
        holding.ifPresent(held -> {
            holders.add(workload, held);
            clusters.room(held.admission().cluster()).promise(workload, held.unbound());
        });
        applicant.ifPresent(joined -> {
            waiting.add(joined);
            arrivals.add(joined);
            changed |= isStrict(joined);
        });
    }

    /**
     * Answers every job whose answer may have changed, and names the workloads that must make way. A dispatched job
     * holds its quota and room from now on.
     */
    public List<Decision> schedule(Instant now) {
        boolean all = changed || !now.isBefore(nextStarvation);
        List<Applicant> due = (all ? waiting : arrivals)
                .stream().filter(job -> queues.containsKey(job.queue())).toList();
        arrivals.clear();
        changed = false;
        nextStarvation = all ? Instant.MAX : nextStarvation;
        for (Applicant job : due) {
            if (job.starvesAt().isAfter(now) && job.starvesAt().isBefore(nextStarvation)) {
                nextStarvation = job.starvesAt();
            }
        }
        return due.isEmpty() ? List.of() : new Round(new Books(), earmarks, now).run(due, queues, holders, rules);
    }

    private Stream<Applicant> inLine(String queue) {
        return waiting.stream()
                .filter(job -> job.reservation().isEmpty() && job.queue().equals(queue));
    }

    /** Those for which others are making way go first. */
    private Comparator<Applicant> turnOrder() {
        return Comparator.comparing((Applicant job) -> earmarks.of(job.key())
                        .filter(Earmarks.Earmark::preempts)
                        .isEmpty())
                .thenComparing(Comparator.naturalOrder());
    }

    private boolean isStrict(Applicant job) {
        QuotaQueue queue = queues.get(job.queue());
        return queue != null && queue.strict();
    }

    private static Optional<Claim.Holding> holding(@Nullable Claim claim) {
        if (claim instanceof Claim.Cleared cleared) {
            return Optional.of(cleared.reservation());
        }
        return claim instanceof Claim.Holding held ? Optional.of(held) : Optional.empty();
    }

    private final class Books implements Round.Books {
        @Override
        public boolean isOpen(Applicant applicant) {
            return waiting.contains(applicant);
        }

        @Override
        public View viewFor(Applicant applicant) {
            return new View(
                    applicant,
                    Objects.requireNonNull(queues.get(applicant.queue())),
                    rules,
                    holders,
                    clusters,
                    earmarks);
        }

        @Override
        public void admit(Applicant applicant, Claim.Holding holding, Optional<Fit> fit) {
            fit.ifPresent(found -> clusters.room(found.cluster()).expect(applicant.key(), found.landings()));
            Optional<Earmarks.Earmark> freed = earmarks.of(applicant.key()).filter(Earmarks.Earmark::preempts);
            setClaim(applicant.key(), holding);
            freed.ifPresent(earmark -> redeemed.put(applicant.key(), earmark));
            // A queue or a cohort that has begun to borrow has opened its jobs to being reclaimed.
            Ledger ledger = holders.ledger();
            Usage usage = holding.admission().usage();
            changed |= ledger.queue(applicant.queue()).path().stream()
                    .anyMatch(step -> ledger.borrows(step, usage.items()));
        }

        @Override
        public void evict(Holder victim) {
            Claim.Holding held = holding(claims.get(victim.key())).orElseThrow();
            setClaim(victim.key(), held.leaving());
        }

        @Override
        public void earmark(ObjectKey workload, Optional<Earmarks.Earmark> earmark) {
            changed |= earmarks.set(workload, earmark);
        }
    }
}
