package fairlead.manager.simulation;

import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Request;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.simulation.checks.LedgerCheck;
import fairlead.manager.simulation.checks.Promises;
import fairlead.manager.simulation.checks.Quiescence;
import fairlead.manager.simulation.checks.SentObjects;
import fairlead.manager.simulation.engine.Fault;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.Timeline;
import fairlead.manager.simulation.kubernetes.ApiServer;
import fairlead.manager.simulation.kubernetes.Kube;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A hub and two workers around the production cores, on a fake clock. The seed decides everything. */
final class Simulation {
    private static final List<String> WORKERS = List.of("east", "west");
    private static final String ADMITTED_PODS = "/status/admission/podSetAssignments/0/count";
    private static final Duration FAULT_PERIOD = Duration.ofSeconds(75);
    /** Longer than the longest partition and then any backoff. */
    private static final Duration TIME_TO_SETTLE = Duration.ofMinutes(28);
    /** Longer than any debounce or retry. */
    private static final Duration QUIET_PERIOD = Duration.ofSeconds(35);

    /** The one setting that some runs change, so that a worker can be lost and come back while faults are still injected. */
    private static final QueueingPolicy SHORT_WORKER_LOST_TIMEOUT = new QueueingPolicy(
            QueueingPolicy.DEFAULT.rules(),
            QueueingPolicy.DEFAULT.podsReady(),
            QueueingPolicy.DEFAULT.retention(),
            Duration.ofSeconds(12),
            Optional.empty());

    private final Timeline time;
    private final Faults faults;
    private final Hub hub;
    private final List<Worker> workers;
    private final HubUsers users;
    private final PodUsers podUsers;
    private final Promises promises;
    private final LedgerCheck ledger;
    private final Set<String> evictions = new TreeSet<>();
    private boolean anyGrew;

    Simulation(long seed) {
        this(seed, seed % 4 == 0 ? Fault.outages() : EnumSet.allOf(Fault.class), 0.4);
    }

    /** Each run leaves out a share of the faults, because some states are never reached while every fault is enabled. */
    Simulation(long seed, Set<Fault> possible, double shareLeftOut) {
        this.time = new Timeline(seed);
        boolean onlyOutages = Fault.outages().containsAll(possible);
        Set<Fault> enabled = EnumSet.copyOf(possible);
        enabled.removeIf(fault -> time.chance(shareLeftOut));
        this.faults = new Faults(time, enabled);
        this.hub = new Hub(time, faults, seed % 3 == 0 ? SHORT_WORKER_LOST_TIMEOUT : QueueingPolicy.DEFAULT, WORKERS);
        this.workers = WORKERS.stream()
                .map(name -> new Worker(name, time, faults, hub))
                .toList();
        this.users = new HubUsers(time, faults, hub.api());
        this.podUsers = new PodUsers(time, faults, hub.api());
        SentObjects.watch(hub.api(), workerApis());
        this.ledger = new LedgerCheck(hub.api());
        this.promises = Promises.watch(hub.api(), workerApis(), hub.lossCheck(), Hub.LIMITS, faults, onlyOutages);
        hub.api().onCommit(HubTypes.WORKLOAD, commit -> {
            JsonNode before = commit.before().at(ADMITTED_PODS);
            anyGrew |= before.isInt() && commit.after().at(ADMITTED_PODS).asInt(0) > before.intValue();
            Stream.of("Evicted", "Preempted")
                    .filter(condition -> Kube.is(commit.after(), condition))
                    .forEach(condition -> evictions.add(
                            Conditions.of(commit.after().path("status")).reason(condition)));
        });
    }

    /** Submits jobs while faults are injected, lets the fleet recover, and then deletes the jobs. */
    void runWithFaults() {
        faults.start();
        users.start();
        podUsers.start(workerApis());
        if (faults.injects(Fault.QUEUE_CHOOSES_REQUEUE, 0.5)) {
            hub.chooseRequeue("shared");
        }
        if (faults.injects(Fault.STANDBY_RUNS, 1)) {
            hub.scaleUp();
        }
        faults.injectRepeatedly(30, Fault.MANAGER_CRASH, () -> hub.manager().crash());
        for (Worker worker : workers) {
            faults.injectRepeatedly(30, Fault.AGENT_CRASH, () -> worker.agent().crash());
            faults.injectRepeatedly(20, Fault.LINK_DROP, () -> worker.agent().cutLink());
            faults.injectRepeatedly(70, Fault.PARTITION, worker::partition);
            WorkerUsers.start(time, faults, worker.api());
        }
        time.run(FAULT_PERIOD);
        faults.stop();
        hub.scaleDown();
        settle();
        users.deleteAllJobs();
        podUsers.deleteAll();
        settle();
        ledger.isComplete();
    }

    /** Runs one job on an idle fleet, without faults, and returns the writes that Fairlead made for it. */
    List<Request> writesFor(ObjectNode job) {
        settle();
        requests().forEach(List::clear);
        users.submit(job, "shared", Duration.ZERO);
        settle();
        users.deleteAllJobs();
        settle();
        return requests().flatMap(List::stream).filter(Request::writes).toList();
    }

    List<String> history() {
        return time.history();
    }

    Set<Fault> injectedFaults() {
        return faults.injected();
    }

    boolean carriedWorkOver() {
        return promises.anyWorkWasCarriedOver();
    }

    boolean grewAJob() {
        return anyGrew;
    }

    Set<String> evictionReasons() {
        return evictions;
    }

    /** Runs until nothing is left to do, and Fairlead has then made no request for a while. */
    private void settle() {
        Instant deadline = time.now().plus(TIME_TO_SETTLE);
        Instant busyAt = time.now();
        while (time.now().isBefore(busyAt.plus(QUIET_PERIOD))) {
            int before = requests().mapToInt(List::size).sum();
            time.run(Duration.ofSeconds(5));
            List<String> unfinished = Quiescence.unfinishedWork(hub.api(), workerApis());
            if (!unfinished.isEmpty()
                    || !users.areDone()
                    || !podUsers.areDone()
                    || requests().mapToInt(List::size).sum() > before) {
                busyAt = time.now();
            }
            if (busyAt.isAfter(deadline)) {
                throw new AssertionError("The fleet does not come to rest: "
                        + (unfinished.isEmpty() ? "requests go on" : String.join("; ", unfinished)));
            }
        }
    }

    private List<ApiServer> workerApis() {
        return workers.stream().map(Worker::api).toList();
    }

    private Stream<List<Request>> requests() {
        return Stream.concat(Stream.of(hub.api()), workerApis().stream()).map(ApiServer::fromFairlead);
    }
}
