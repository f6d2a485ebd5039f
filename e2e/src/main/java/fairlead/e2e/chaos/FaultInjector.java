package fairlead.e2e.chaos;

import fairlead.e2e.chaos.FaultSchedule.ScheduledFault;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.Network;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.host.Proxy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;

/** Injects the faults of a schedule into a sandbox, and repairs them. */
final class FaultInjector {
    private static final long STEP_MILLIS = 100;

    private record Repair(Duration at, Runnable action) {}

    private final Sandbox sandbox;
    private final Set<FairleadProcess> keptDown = new HashSet<>();
    private FairleadProcess lastLeader;

    FaultInjector(Sandbox sandbox) {
        this.sandbox = sandbox;
        lastLeader = sandbox.manager();
    }

    /** Returns once the last fault has been undone. */
    void run(List<ScheduledFault> schedule, Consumer<String> progress) throws InterruptedException {
        Deque<ScheduledFault> coming = new ArrayDeque<>(schedule);
        Queue<Repair> repairs = new PriorityQueue<>(Comparator.comparing(Repair::at));
        long start = System.nanoTime();
        while (!coming.isEmpty() || !repairs.isEmpty()) {
            Duration now = Duration.ofNanos(System.nanoTime() - start);
            restartWhatHasEnded();
            Optional<ScheduledFault> next = Optional.ofNullable(coming.peek())
                    .filter(scheduled -> scheduled.at().compareTo(now) <= 0);
            // Faults and repairs keep the schedule's order even when they are late, so the faults of one lane never
            // overlap.
            if (!repairs.isEmpty()
                    && repairs.element()
                                    .at()
                                    .compareTo(next.map(ScheduledFault::at).orElse(now))
                            <= 0) {
                repairs.remove().action().run();
            } else if (next.isPresent()) {
                ScheduledFault scheduled = coming.remove();
                progress.accept(scheduled.toString());
                repairs.add(new Repair(scheduled.end(), inject(scheduled)));
            } else {
                Thread.sleep(STEP_MILLIS);
            }
        }
    }

    /** Restarts managers that have exited, as Kubernetes would. A leader exits when it finds a successor. */
    void restartWhatHasEnded() {
        sandbox.managers().stream()
                .filter(manager -> !keptDown.contains(manager) && !manager.isRunning())
                .forEach(FairleadProcess::start);
    }

    /** Injects the fault, and returns its repair. */
    private Runnable inject(ScheduledFault scheduled) throws InterruptedException {
        Network network = sandbox.network();
        String cluster = scheduled.cluster();
        ControlPlane plane = cluster.equals(sandbox.hub().name())
                ? sandbox.hub()
                : sandbox.worker(cluster).controlPlane();
        return switch (scheduled.fault()) {
            case KILL_LEADER -> down(leader(), FairleadProcess::kill);
            case STOP_LEADER ->
                down(leader(), leader -> {
                    var unused = leader.stop();
                });
            case PAUSE_LEADER -> down(leader(), FairleadProcess::pause);
            case BLACK_HOLE_LEADER -> broken(network.toApiServer(leader()), Proxy::blackHole);
            case KILL_STANDBY ->
                down(sandbox.managers().get(1 - sandbox.managers().indexOf(leader())), FairleadProcess::kill);
            case CUT_WEBHOOKS -> broken(network.webhooks(), Proxy::cut);
            case CUT_INGRESS -> broken(network.ingress(), Proxy::cut);
            case BLACK_HOLE_INGRESS -> broken(network.ingress(), Proxy::blackHole);
            case KILL_AGENT -> down(sandbox.worker(cluster).agent(), FairleadProcess::kill);
            case PAUSE_AGENT -> down(sandbox.worker(cluster).agent(), FairleadProcess::pause);
            case BLACK_HOLE_AGENT ->
                broken(network.toApiServer(sandbox.worker(cluster).agent()), Proxy::blackHole);
            case CUT_KUBECONFIG -> broken(network.kubeconfigOf(cluster), Proxy::cut);
            case BLACK_HOLE_KUBECONFIG -> broken(network.kubeconfigOf(cluster), Proxy::blackHole);
            case KILL_API_SERVER -> {
                plane.killApiServer();
                yield plane::startApiServer;
            }
            case PAUSE_API_SERVER -> {
                plane.pauseApiServer();
                yield plane::startApiServer;
            }
            case COMPACT_ETCD -> {
                plane.compact();
                yield () -> {};
            }
        };
    }

    /** The leading manager or, while there is none, the manager that led last. */
    private FairleadProcess leader() {
        lastLeader = sandbox.managers().stream()
                .filter(FairleadProcess::leads)
                .findFirst()
                .orElse(lastLeader);
        lastLeader.start();
        return lastLeader;
    }

    private Runnable down(FairleadProcess process, Consumer<FairleadProcess> how) {
        keptDown.add(process);
        how.accept(process);
        return () -> {
            keptDown.remove(process);
            process.start();
        };
    }

    private static Runnable broken(Proxy link, Consumer<Proxy> how) {
        how.accept(link);
        return link::restore;
    }
}
