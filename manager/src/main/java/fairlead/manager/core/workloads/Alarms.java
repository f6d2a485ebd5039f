package fairlead.manager.core.workloads;

import fairlead.api.kube.ObjectKey;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/** When each workload must be reconciled next, although nothing has happened to it. */
final class Alarms {
    private record Alarm(Instant time, ObjectKey workload) {}

    private final Map<ObjectKey, Alarm> byWorkload = new HashMap<>();
    private final NavigableSet<Alarm> byTime =
            new TreeSet<>(Comparator.comparing(Alarm::time).thenComparing(Alarm::workload));

    /** Replaces the workload's alarm with the earliest of these times. */
    void set(ObjectKey workload, Stream<Instant> times) {
        Optional.ofNullable(byWorkload.remove(workload)).ifPresent(byTime::remove);
        times.min(Comparator.naturalOrder()).ifPresent(time -> {
            Alarm alarm = new Alarm(time, workload);
            byWorkload.put(workload, alarm);
            byTime.add(alarm);
        });
    }

    /** The workloads whose alarms have gone off. An alarm stays set until it is replaced. */
    List<ObjectKey> due(Instant now) {
        return byTime.stream()
                .takeWhile(alarm -> !alarm.time().isAfter(now))
                .map(Alarm::workload)
                .toList();
    }
}
