package fairlead.e2e.chaos;

import static fairlead.e2e.chaos.Fault.BLACK_HOLE_AGENT;
import static fairlead.e2e.chaos.Fault.BLACK_HOLE_INGRESS;
import static fairlead.e2e.chaos.Fault.BLACK_HOLE_KUBECONFIG;
import static fairlead.e2e.chaos.Fault.BLACK_HOLE_LEADER;
import static fairlead.e2e.chaos.Fault.COMPACT_ETCD;
import static fairlead.e2e.chaos.Fault.CUT_INGRESS;
import static fairlead.e2e.chaos.Fault.CUT_KUBECONFIG;
import static fairlead.e2e.chaos.Fault.CUT_WEBHOOKS;
import static fairlead.e2e.chaos.Fault.KILL_AGENT;
import static fairlead.e2e.chaos.Fault.KILL_API_SERVER;
import static fairlead.e2e.chaos.Fault.KILL_LEADER;
import static fairlead.e2e.chaos.Fault.KILL_STANDBY;
import static fairlead.e2e.chaos.Fault.PAUSE_AGENT;
import static fairlead.e2e.chaos.Fault.PAUSE_API_SERVER;
import static fairlead.e2e.chaos.Fault.PAUSE_LEADER;
import static fairlead.e2e.chaos.Fault.STOP_LEADER;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** When each fault is injected. A seed fixes the times, but not how the real processes interleave. */
final class FaultSchedule {
    /** Every fault of every lane is injected once in a round. */
    static final Duration ROUND = Duration.ofSeconds(150);

    record ScheduledFault(Duration at, Fault fault, String cluster, Duration lasts) {
        Duration end() {
            return at.plus(lasts);
        }

        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%5.1f s  %-22s %-8s for %.1f s",
                    at.toMillis() / 1e3,
                    fault,
                    cluster,
                    lasts.toMillis() / 1e3);
        }
    }

    /** A lane's faults happen one after another. Faults of different lanes overlap. */
    private record Lane(String cluster, List<Fault> faults) {}

    private static final List<Lane> LANES = List.of(
            new Lane("hub", List.of(KILL_LEADER, STOP_LEADER, PAUSE_LEADER, BLACK_HOLE_LEADER, KILL_STANDBY)),
            new Lane("hub", List.of(KILL_API_SERVER, PAUSE_API_SERVER, COMPACT_ETCD)),
            new Lane("hub", List.of(CUT_WEBHOOKS, CUT_INGRESS, BLACK_HOLE_INGRESS)),
            new Lane(
                    Chaos.BOTH_LINKS,
                    List.of(KILL_AGENT, PAUSE_AGENT, CUT_KUBECONFIG, KILL_API_SERVER, PAUSE_API_SERVER, COMPACT_ETCD)),
            new Lane(
                    Chaos.DIALS_IN,
                    List.of(
                            KILL_AGENT,
                            PAUSE_AGENT,
                            BLACK_HOLE_AGENT,
                            KILL_API_SERVER,
                            PAUSE_API_SERVER,
                            COMPACT_ETCD)),
            new Lane(
                    Chaos.KUBECONFIG_ONLY,
                    List.of(CUT_KUBECONFIG, BLACK_HOLE_KUBECONFIG, KILL_API_SERVER, PAUSE_API_SERVER, COMPACT_ETCD)));

    private FaultSchedule() {}

    /** The faults that begin within this time, in order. */
    static List<ScheduledFault> of(long seed, Duration length) {
        Random random = new Random(seed);
        List<ScheduledFault> schedule = new ArrayList<>();
        for (Duration round = Duration.ZERO; round.compareTo(length) < 0; round = round.plus(ROUND)) {
            for (Lane lane : LANES) {
                List<Fault> faults = new ArrayList<>(lane.faults());
                Collections.shuffle(faults, random);
                long slot = ROUND.toMillis() / faults.size();
                for (int i = 0; i < faults.size(); i++) {
                    long lasts = faults.get(i).drawMillis(random);
                    Duration at = round.plusMillis(i * slot + random.nextLong(slot - lasts));
                    schedule.add(new ScheduledFault(at, faults.get(i), lane.cluster(), Duration.ofMillis(lasts)));
                }
            }
        }
        return schedule.stream()
                .filter(scheduled -> scheduled.at().compareTo(length) < 0)
                .sorted(Comparator.comparing(ScheduledFault::at))
                .toList();
    }
}
