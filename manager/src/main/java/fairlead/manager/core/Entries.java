package fairlead.manager.core;

import fairlead.api.Attempt;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.lifecycle.HubJob;
import fairlead.manager.lifecycle.HubWorkload;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Every job and Workload, paired up, and which of them need another look. */
final class Entries implements Workers.Workloads {
    private final Map<ObjectKey, Entry> byKey = new TreeMap<>();
    private final Map<String, ObjectKey> keyByWorkloadUid = new HashMap<>();
    private final Set<ObjectKey> due = new LinkedHashSet<>();
    private long arrivals;

    void jobChanged(JobKind kind, Change change) {
        if (change instanceof Change.Stored stored) {
            HubJob job = HubJob.parse(kind, stored.object());
            touch(HubJob.workloadKey(kind.type(), job.meta().key(), job.meta().uid()))
                    .job()
                    .watched(job);
        } else if (change instanceof Change.Deleted deleted) {
            touch(HubJob.workloadKey(kind.type(), deleted.key(), deleted.uid()))
                    .job()
                    .deleted(deleted.uid());
        }
    }

    void workloadChanged(Change change) {
        if (change instanceof Change.Stored stored) {
            HubWorkload workload = HubWorkload.parse(stored.object());
            touch(workload.meta().key()).workload().watched(workload);
            keyByWorkloadUid.put(workload.meta().uid(), workload.meta().key());
        } else if (change instanceof Change.Deleted deleted) {
            touch(deleted.key()).workload().deleted(deleted.uid());
            keyByWorkloadUid.remove(deleted.uid());
        }
    }

    /** The entry, which is then due for another look. */
    Entry touch(ObjectKey key) {
        due.add(key);
        return get(key);
    }

    Entry get(ObjectKey key) {
        return byKey.computeIfAbsent(key, first -> new Entry(key, arrivals++));
    }

    void touchAll() {
        due.addAll(byKey.keySet());
    }

    List<ObjectKey> takeDue() {
        List<ObjectKey> keys = List.copyOf(due);
        due.clear();
        return keys;
    }

    /** Drops an entry with nothing in it, and otherwise makes sure that reports will find it. */
    void tidy(ObjectKey key) {
        Entry entry = get(key);
        HubWorkload workload = entry.workload().get();
        if (entry.isEmpty()) {
            byKey.remove(key);
        } else if (workload != null) {
            keyByWorkloadUid.put(workload.meta().uid(), key);
        }
    }

    Stream<HubWorkload> workloads() {
        return byKey.values().stream()
                .flatMap(entry -> Stream.ofNullable(entry.workload().get()));
    }

    @Override
    public Optional<HubWorkload> owning(Attempt attempt) {
        return Optional.ofNullable(keyByWorkloadUid.get(attempt.workloadUid()))
                .map(byKey::get)
                .map(entry -> entry.workload().get())
                .filter(workload -> workload.meta().uid().equals(attempt.workloadUid()));
    }

    @Override
    public boolean anyAssignedTo(String cluster) {
        return assignedTo(cluster).anyMatch(workload -> !workload.isFinished());
    }

    @Override
    public void revisit(Attempt attempt) {
        owning(attempt).ifPresent(workload -> due.add(workload.meta().key()));
    }

    @Override
    public void revisitAllOn(String cluster) {
        assignedTo(cluster).forEach(workload -> due.add(workload.meta().key()));
    }

    private Stream<HubWorkload> assignedTo(String cluster) {
        return workloads()
                .filter(workload -> workload.admission() != null
                        && workload.admission().cluster().equals(cluster)
                        && !workload.isReleased());
    }
}
