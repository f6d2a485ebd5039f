package fairlead.manager.scheduler.explain;

import fairlead.api.Problem;
import fairlead.api.inspect.Explanation.Finding;
import fairlead.api.inspect.Explanation.Verdict;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.Requirement;
import fairlead.manager.scheduler.flavors.FlavorAssigner;
import fairlead.manager.scheduler.flavors.NearestMiss;
import fairlead.manager.scheduler.flavors.Obstacles;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.nodes.NodePool;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.placement.Plan;
import fairlead.manager.scheduler.placement.Planner;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.snapshot.CandidateClusters;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.FleetSnapshot;
import fairlead.manager.scheduler.snapshot.Nominations;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * Plans for one job as a round would, and then asks apart what a round decides together: whether there is quota, and
 * whether each cluster has room. It changes nothing.
 */
public final class Explainer {
    /** Enough to find the nearest miss, each at the price of a packing for every cluster. */
    private static final int MAX_GANGS = 8;

    private final WorkloadView view;
    private final FleetSnapshot fleet;
    private final Optional<Nominations.Nomination> own;
    private final Plan plan;
    private final List<PodSet> podSets;
    private final Optional<FlavorAssignment> reserved;

    /** The pods in each of the flavors that the queue could ever give them. */
    private final List<Gang> flavored = new ArrayList<>();

    public Explainer(WorkloadView view, FleetSnapshot fleet, Optional<Nominations.Nomination> own) {
        this.view = view;
        this.fleet = fleet;
        this.own = own;
        this.plan = Planner.plan(view, own.filter(Nominations.Nomination::preempts));
        this.podSets = Planner.smallest(view.applicant.requirements());
        this.reserved = Planner.reservedChoice(view);
        if (reserved.isEmpty()) {
            FlavorAssigner.run(
                    view,
                    podSets,
                    new FlavorAssigner.Outlook(view.account::potential, Optional.empty(), Obstacles.Kind.ROOM),
                    new Obstacles(),
                    found -> flavored.add(found.choice().gang()) && flavored.size() == MAX_GANGS);
        }
    }

    /** {@code ahead} is how many come before it in its queue. */
    public FitReport appraise(int ahead) {
        Finding quota = quota();
        List<Finding> clusters =
                view.queue.checks().clusters().stream().map(this::cluster).toList();
        if (plan instanceof Plan.Wait wait && wait.hopeless()) {
            return new FitReport(Verdict.NO, wait.why(), quota, clusters);
        }
        Optional<Problem> delay = delay(ahead);
        return new FitReport(
                delay.isPresent() ? Verdict.NOT_NOW : Verdict.YES, delay.orElseGet(this::start), quota, clusters);
    }

    private Optional<Problem> delay(int ahead) {
        boolean hadItsTurn = reserved.isPresent()
                || own.filter(Nominations.Nomination::preempts).isPresent();
        if (view.queue.strictFifo() && ahead > 0 && !hadItsTurn) {
            return Optional.of(new Problem(
                    "PendingEvaluation",
                    "ClusterQueue %s is StrictFIFO, so the job's turn comes when the %s ahead of it %s started."
                            .formatted(view.queue.name(), jobs(ahead), ahead == 1 ? "has" : "have")));
        }
        if (plan instanceof Plan.Wait wait) {
            String held = own.isPresent() ? " What comes free is being held for it." : "";
            return Optional.of(new Problem(wait.why().reason(), wait.why().message() + held));
        }
        if (plan instanceof Plan.Preempt preempt) {
            return Optional.of(new Problem(
                    "WaitingForPreemptedWorkloads", "The job starts%s %s.".formatted(where(preempt), once(preempt))));
        }
        return view.blocker()
                .map(starting -> new Problem(
                        "WaitingForPodsReady",
                        "Jobs start one at a time, by waitForPodsReady.blockAdmission, and another is not ready yet."));
    }

    private Problem start() {
        Plan.Start start = (Plan.Start) plan;
        if (start.awaitsChecks()) {
            return new Problem(
                    "Fits",
                    "Quota can be reserved now. The job then waits for these admission checks: %s."
                            .formatted(String.join(
                                    ", ",
                                    view.queue.checks().othersFor(start.choice().flavors()))));
        }
        int asked = view.applicant.requirements().podSets().get(0).count();
        int given = start.choice().charges().get(0).count();
        return new Problem(
                "Fits",
                "The job can start now%s%s."
                        .formatted(
                                where(start), given < asked ? ", with %d of its %d pods".formatted(given, asked) : ""));
    }

    private Finding quota() {
        if (reserved.isPresent()) {
            return quota(
                    Verdict.YES,
                    "QuotaReserved",
                    "Holds %s.".formatted(reserved.get().usage().describe()));
        }
        if (plan instanceof Plan.Wait wait && !isCovered()) {
            return quota(Verdict.NO, wait.why().reason(), wait.why().message());
        }
        Obstacles obstacles = new Obstacles();
        Optional<FlavorAssignment> choice = plan instanceof Plan.Start start
                ? Optional.of(start.choice())
                : search(view::available, Optional.empty(), obstacles).map(FlavorAssigner.Found::choice);
        if (choice.isPresent()) {
            boolean borrows =
                    view.ledger.borrowingFor(view.account, choice.get().charges()) > 0;
            return quota(
                    Verdict.YES,
                    borrows ? "Borrowable" : "Available",
                    "There is quota for %s%s."
                            .formatted(
                                    choice.get().usage().describe(), borrows ? ", by borrowing from the cohort" : ""));
        }
        Problem why = obstacles.explain(view);
        return quota(flavored.isEmpty() ? Verdict.NO : Verdict.NOT_NOW, why.reason(), why.message());
    }

    private Finding quota(Verdict verdict, String reason, String message) {
        return new Finding(view.queue.name(), verdict, reason, message);
    }

    private boolean isCovered() {
        return podSets.stream()
                .flatMap(podSet -> view.queue.charge(podSet, view.rules.pricing()).names().stream())
                .allMatch(view.queue::covers);
    }

    private Finding cluster(String name) {
        Claim.Requirements need = view.applicant.requirements();
        CandidateClusters alone = CandidateClusters.of(need, List.of(name), fleet, view.shortlist.lastResort());
        if (alone.open().isEmpty()) {
            boolean selected = fleet.site(name)
                    .filter(site -> Requirement.allMatch(need.rules().required(), site.labels()))
                    .isPresent();
            String why = alone.passedOver().get(0);
            return new Finding(
                    name, selected ? Verdict.NOT_NOW : Verdict.NO, "PassedOver", why.replaceFirst("\\.?$", "."));
        }
        if (plan instanceof Plan.Viable viable
                && viable.fit().filter(fit -> fit.cluster().equals(name)).isPresent()) {
            return viable instanceof Plan.Preempt preempt
                    ? new Finding(
                            name, Verdict.NOT_NOW, "AfterPreemption", "Takes the job %s.".formatted(once(preempt)))
                    : new Finding(
                            name,
                            Verdict.YES,
                            "Chosen",
                            "Has room%s, and comes first."
                                    .formatted(growth(viable.fit().orElseThrow())));
        }
        return room(alone.open().get(0), alone.passedOver());
    }

    /** {@code asides} name the pools that are being avoided. */
    private Finding room(ClusterSnapshot cluster, List<String> asides) {
        String name = cluster.name();
        NodeSnapshot room = view.left(cluster.forecast());
        Optional<Fit> fit = fit(room.existing()).or(() -> room.canGrow() ? fit(room) : Optional.empty());
        if (fit.isPresent()) {
            boolean onlyInOtherFlavors = reserved.isEmpty()
                    && search(view::available, Optional.empty(), new Obstacles())
                            .isPresent()
                    && search(view::available, Optional.of(room), new Obstacles())
                            .isEmpty();
            return onlyInOtherFlavors
                    ? new Finding(
                            name,
                            Verdict.NOT_NOW,
                            "WaitingForQuota",
                            "Has room only in a flavor whose quota is in use.")
                    : new Finding(name, Verdict.YES, "HasRoom", "Has room%s.".formatted(growth(fit.get())));
        }
        if (fit(view.shortlist.usable(cluster.forecast())).isPresent()) {
            return new Finding(name, Verdict.NOT_NOW, "SetAside", "Its room is set aside for a job that goes first.");
        }
        // A check may add tolerations, so until it has spoken nothing is ruled out.
        boolean isSettled = reserved.isPresent() || view.queue.checks().others().isEmpty();
        if (isSettled && fit(cluster.empty()).isEmpty()) {
            return new Finding(
                    name,
                    Verdict.NO,
                    "NeverFits",
                    NearestMiss.on(gangs(), cluster.empty()) + ". That is with every node empty.");
        }
        List<String> parts = new ArrayList<>(asides);
        parts.add(0, NearestMiss.on(gangs(), room));
        return new Finding(name, Verdict.NOT_NOW, "WaitingForCapacity", String.join("; ", parts) + ".");
    }

    /** Whatever quota is in use. */
    private Optional<Fit> fit(NodeSnapshot room) {
        return flavored.isEmpty()
                ? Fit.on(gangs().get(0), room)
                : search(view.account::potential, Optional.of(room), new Obstacles())
                        .flatMap(FlavorAssigner.Found::fit);
    }

    /** If no flavor will ever do, the pods are judged as they are written. */
    private List<Gang> gangs() {
        return flavored.isEmpty()
                ? List.of(reserved.map(FlavorAssignment::gang).orElseGet(() -> new Gang(podSets, Map.of())))
                : flavored;
    }

    private Optional<FlavorAssigner.Found> search(
            ToLongFunction<FlavorResource> quota, Optional<NodeSnapshot> room, Obstacles obstacles) {
        List<FlavorAssigner.Found> first = new ArrayList<>();
        FlavorAssigner.run(
                view,
                podSets,
                new FlavorAssigner.Outlook(quota, room.map(List::of), Obstacles.Kind.ROOM),
                obstacles,
                first::add);
        return first.stream().findFirst();
    }

    private String where(Plan.Viable viable) {
        return viable.fit()
                .map(fit -> " on cluster " + fit.cluster())
                .orElse(view.queue.isHubLocal() ? " on the hub" : "");
    }

    private static String growth(Fit fit) {
        return fit.nodes().nodes().stream()
                .flatMap(node -> NodePool.of(node).stream())
                .findFirst()
                .map(" once its elastic pool %s has grown"::formatted)
                .orElse("");
    }

    private static String once(Plan.Preempt plan) {
        int stopping = plan.victims().size() + plan.awaited().size();
        return "once %s %s %s"
                .formatted(
                        jobs(stopping),
                        stopping == 1 ? "has" : "have",
                        plan.victims().isEmpty() ? "stopped" : "been preempted");
    }

    private static String jobs(int count) {
        return count + (count == 1 ? " job" : " jobs");
    }
}
