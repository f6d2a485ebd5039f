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

/** When each workload is next due for a look, although nothing has happened to it. */
public final class Alarms {
    private record Alarm(Instant time, ObjectKey workload) {}

    private final Map<ObjectKey, Alarm> byWorkload = new HashMap<>();
    private final NavigableSet<Alarm> byTime =
            new TreeSet<>(Comparator.comparing(Alarm::time).thenComparing(Alarm::workload));

    public void set(ObjectKey workload, Optional<Instant> time) {
        Optional.ofNullable(byWorkload.remove(workload)).ifPresent(byTime::remove);
        time.map(when -> new Alarm(when, workload)).ifPresent(alarm -> {
            byWorkload.put(workload, alarm);
            byTime.add(alarm);
        });
    }

    /** Each stays set until its workload has been looked at. */
    public List<ObjectKey> due(Instant now) {
        return byTime.stream()
                .takeWhile(alarm -> !alarm.time().isAfter(now))
                .map(Alarm::workload)
                .toList();
    }
}
