package fairlead.manager.core.workloads;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.fairness.FairQueue;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.pods.PodGroupKind;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.workers.WorkloadIndex;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.lifecycle.pods.PodGroups;
import fairlead.manager.scheduler.quota.Admission;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Every job with its Workload, and the work queue of the workloads that are due to be reconciled. */
public final class WorkloadCache implements WorkloadIndex {
    private final Map<ObjectKey, WorkloadEntry> byKey = new LinkedHashMap<>();
    private final Map<String, ObjectKey> keyByWorkloadUid = new HashMap<>();
    private final KeyIndex<String> byNamespace = new KeyIndex<>();
    private final KeyIndex<ObjectKey> byJob = new KeyIndex<>();
    private final Set<String> changedUids = new LinkedHashSet<>();
    private final FairQueue<ObjectKey> due = new FairQueue<>(ObjectKey::namespace);

    /** Queued workloads whose claims a change of the catalog may have outdated. They are revisited when nothing else is due. */
    private final Set<ObjectKey> outdated = new LinkedHashSet<>();

    private final Map<String, ObjectKey> keyByJobUid = new HashMap<>();

    /** By the UID of the job that has taken it over, a prebuilt Workload. Any other job's Workload is named after the job. */
    private final Map<String, ObjectKey> prebuiltByJobUid = new HashMap<>();

    /** For each prebuilt Workload that jobs name, the keys of those jobs. */
    private final KeyIndex<ObjectKey> namedBy = new KeyIndex<>();

    final JsonCompactor compactor = new JsonCompactor();
    private final GatedPods gatedPods = new GatedPods(compactor);
    /** The workloads that had, or were about to get, a copy on each cluster when they were last reconciled. */
    private final KeyIndex<String> byCluster = new KeyIndex<>();

    private final Set<WorkloadEntry> byAlarm = new TreeSet<>(
            Comparator.comparing((WorkloadEntry entry) -> entry.alarm).thenComparing(entry -> entry.key));
    private JobKinds knownKinds;
    private Set<String> watchedKinds;
    private long arrivals;

    public WorkloadCache(JobKinds kinds) {
        this.knownKinds = kinds;
        this.watchedKinds = Set.copyOf(kinds.names());
    }

    /** The jobs of the {@code watched} kinds have been listed, so a job that is not seen is known not to exist. */
    public void setKinds(JobKinds known, Set<String> watched) {
        knownKinds = known;
        watchedKinds = watched;
    }

    public void jobChanged(JobKind kind, Change change, ReferencedObjects references) {
        if (kind instanceof PodKind && gatedPods.takes(change)) {
            return;
        }
        // Such a part has the queue label if it was made while no webhook of Fairlead's was in place, as under Kueue.
        if (change instanceof Change.Stored stored && !ReplicatedKind.isPartOfALeaderWorkerSet(stored.object())) {
            HubJob job = Optional.ofNullable(
                            keyByJobUid.get(Json.text(stored.object().at("/metadata/uid"))))
                    .flatMap(key -> get(key).job.answered(stored.object()))
                    .filter(known -> known.kind().equals(kind))
                    .orElseGet(() -> parse(kind, stored.object(), references));
            seat(job, keyOf(job));
        } else if (change instanceof Change.Deleted deleted) {
            Optional.ofNullable(keyByJobUid.get(deleted.uid())).map(this::touch).ifPresent(this::unseat);
        }
    }

    /** Takes in the answer to a write to one of a job's pods, so that the next write need not wait for the watch. */
    void answered(Reply reply) {
        if (reply instanceof Reply.Ok ok && ResourceType.POD.isTypeOf(ok.body())) {
            gatedPods.written(ok.body());
            regroup();
        }
    }

    /** Brings the jobs whose pods have changed up to date. */
    private void regroup() {
        for (GatedPods.Parent parent : gatedPods.takeChanged()) {
            if (parent.kind() instanceof PodGroupKind) {
                Optional.ofNullable(keyByJobUid.get(PodGroupKind.uidOf(parent.key())))
                        .map(this::touch)
                        .ifPresent(this::unseat);
                gatedPods.group(parent).ifPresent(group -> seat(group, keyOf(group)));
            } else {
                byJob.get(parent.key()).stream().map(this::touch).forEach(gatedPods::refresh);
            }
        }
    }

    private ObjectKey keyOf(HubJob job) {
        boolean isGroupsNameFree = job.isGroup()
                && find(job.meta().key()).flatMap(entry -> entry.takenOverBy).isEmpty();
        return prebuiltByJobUid.getOrDefault(
                job.meta().uid(), isGroupsNameFree ? PodGroups.workloadKey(job) : job.ownWorkloadKey());
    }

    private void seat(HubJob job, ObjectKey key) {
        WorkloadEntry entry = touch(key);
        Optional.ofNullable(entry.job())
                .flatMap(HubJob::prebuiltWorkload)
                .ifPresent(named -> namedBy.remove(named, key));
        entry.job.watched(job);
        byJob.add(job.meta().key(), key);
        keyByJobUid.put(job.meta().uid(), key);
        job.prebuiltWorkload().ifPresent(named -> {
            namedBy.add(named, key);
            revisit(named);
        });
    }

    private void unseat(WorkloadEntry entry) {
        HubJob job = entry.job();
        if (job != null) {
            entry.job.replace(null);
            byJob.remove(job.meta().key(), entry.key);
            keyByJobUid.remove(job.meta().uid());
            job.prebuiltWorkload().ifPresent(named -> namedBy.remove(named, entry.key));
        }
    }

    /** Moves a job to the prebuilt Workload that it has taken over, or back once that has gone. Call when a Workload changes. */
    void pair(WorkloadEntry entry) {
        Optional<String> before = entry.takenOverBy;
        entry.takenOverBy = Optional.ofNullable(entry.workload()).flatMap(HubWorkload::takenOverBy);
        if (!before.equals(entry.takenOverBy)) {
            before.ifPresent(uid -> prebuiltByJobUid.remove(uid, entry.key));
            entry.takenOverBy.ifPresent(uid -> prebuiltByJobUid.put(uid, entry.key));
            Optional.ofNullable(entry.job())
                    .filter(HubJob::isGroup)
                    .ifPresent(group -> reseat(group.meta().uid()));
            before.ifPresent(this::reseat);
            entry.takenOverBy.ifPresent(this::reseat);
        }
    }

    private void reseat(String jobUid) {
        Optional.ofNullable(keyByJobUid.get(jobUid)).map(this::touch).ifPresent(from -> {
            HubJob job = Objects.requireNonNull(from.job());
            unseat(from);
            seat(job, keyOf(job));
        });
    }

    /** Parses jobs again if their kind has changed or refers to other objects, and forgets the jobs of a removed kind. */
    public void reread(JobKinds kinds, ReferencedObjects references) {
        for (WorkloadEntry entry : byKey.values()) {
            HubJob job = entry.job();
            if (job == null || job.isGroup()) {
                continue;
            }
            Optional<JobKind> kind = kinds.of(job.kind().type());
            if (kind.isEmpty()) {
                unseat(entry);
            } else if (!kind.get().equals(job.kind())
                    || !job.kind().referencedTypes().isEmpty()) {
                entry.job.replace(parse(kind.get(), job.object(), references));
            }
        }
    }

    /** The one place that decides what a Workload stands for. */
    WorkloadSource sourceOf(WorkloadEntry entry) {
        HubJob job = entry.job();
        // A child of a queued job is not queued itself. The webhook removes its queue label, unless it was bypassed.
        if (job != null && job.possibleParent().filter(keyByJobUid::containsKey).isEmpty()) {
            return WorkloadSource.of(job);
        }
        HubWorkload workload = entry.workload();
        return workload == null
                ? new WorkloadSource.Foreign()
                : WorkloadSource.of(
                        workload,
                        knownKinds,
                        watchedKinds,
                        namedBy.get(entry.key).stream()
                                .flatMap(key -> find(key).stream())
                                .filter(waiting -> waiting.workload() == null)
                                .flatMap(waiting -> Stream.ofNullable(waiting.job())));
    }

    @Override
    public void revisitWorkload(String uid) {
        Optional.ofNullable(keyByWorkloadUid.get(uid)).ifPresent(due::add);
    }

    public void workloadChanged(Change change) {
        WorkloadEntry entry = touch(change.key());
        if (change instanceof Change.Stored stored) {
            entry.workload.watched(
                    entry.workload.answered(stored.object()).orElseGet(() -> compactor.workload(stored.object())));
        } else if (change instanceof Change.Deleted deleted) {
            entry.workload.deleted(deleted.uid());
        }
        pair(entry);
        indexByUid(entry);
    }

    public WorkloadEntry touch(ObjectKey key) {
        due.add(key);
        return get(key);
    }

    /** Does nothing for a workload that has gone. */
    public void revisit(ObjectKey key) {
        find(key).ifPresent(entry -> due.add(key));
    }

    public Optional<WorkloadEntry> find(ObjectKey key) {
        return Optional.ofNullable(byKey.get(key));
    }

    public WorkloadEntry get(ObjectKey key) {
        return byKey.computeIfAbsent(key, first -> {
            byNamespace.add(key.namespace(), key);
            return new WorkloadEntry(key, arrivals++, compactor);
        });
    }

    @Override
    public void revisitAll() {
        due.addAll(byKey.keySet());
    }

    /**
     * For a change that any workload may depend on. Scheduling waits for those that are due, so the queued ones, of which there
     * may be very many, are only marked as outdated. The urgent ones go first, so that no other gains from the change before they do.
     */
    public void catalogChanged() {
        Map<Integer, List<ObjectKey>> queued = new TreeMap<>(Comparator.reverseOrder());
        byKey.forEach((key, entry) -> entry.queuedPriority.ifPresentOrElse(
                priority -> queued.computeIfAbsent(priority, first -> new ArrayList<>())
                        .add(key),
                () -> due.add(key)));
        outdated.clear();
        queued.values().forEach(outdated::addAll);
    }

    public void revisitIfOutdated(ObjectKey key) {
        if (outdated.contains(key)) {
            due.add(key);
        }
    }

    public void revisitNamespace(String namespace) {
        due.addAll(byNamespace.get(namespace));
    }

    @Override
    public void revisitJob(ObjectKey job) {
        due.addAll(byJob.get(job));
    }

    @Override
    public List<String> takeChangedUids() {
        List<String> uids = List.copyOf(changedUids);
        changedUids.clear();
        return uids;
    }

    /** The workloads that are due, of each namespace in turn, and then outdated ones. They are no longer either. */
    public List<ObjectKey> takeDue(int limit) {
        regroup();
        Set<ObjectKey> keys = new LinkedHashSet<>(due.take(limit));
        for (Iterator<ObjectKey> each = outdated.iterator(); each.hasNext() && keys.size() < limit; ) {
            keys.add(each.next());
        }
        keys.forEach(outdated::remove);
        return List.copyOf(keys);
    }

    public boolean anyDue() {
        return !due.isEmpty();
    }

    public boolean anyOutdated() {
        return !outdated.isEmpty();
    }

    /** Marks as due the workloads whose alarms have gone off. An alarm stays set until its workload is reconciled. */
    public void wake(Instant now) {
        byAlarm.stream().takeWhile(entry -> !entry.alarm.isAfter(now)).forEach(entry -> due.add(entry.key));
    }

    /** Brings the indexes up to date with an entry and sets its alarm to the earliest time, or drops an empty entry. */
    void reindex(WorkloadEntry entry, Stream<Instant> alarms) {
        indexByUid(entry);
        entry.indexedWorker.ifPresent(cluster -> byCluster.remove(cluster, entry.key));
        entry.indexedWorker = entry.worker();
        entry.indexedWorker.ifPresent(cluster -> byCluster.add(cluster, entry.key));
        byAlarm.remove(entry);
        entry.alarm = alarms.min(Comparator.naturalOrder()).orElse(Instant.MAX);
        if (entry.job() == null && entry.workload() == null && !entry.writer.isWriting()) {
            byKey.remove(entry.key);
            byNamespace.remove(entry.key.namespace(), entry.key);
        } else if (entry.alarm.isBefore(Instant.MAX)) {
            byAlarm.add(entry);
        }
    }

    /** How many jobs have, or may be about to get, a copy on the cluster. */
    public int countOn(String cluster) {
        return byCluster.get(cluster).size();
    }

    /** Every admission that holds quota, or may be about to. */
    public Stream<Admission> admissions() {
        return byKey.values().stream().flatMap(entry -> entry.admission().stream());
    }

    public Stream<WorkloadEntry> in(String namespace) {
        return byNamespace.get(namespace).stream().flatMap(key -> find(key).stream());
    }

    @Override
    public Optional<HubWorkload> owning(Attempt attempt) {
        return Optional.ofNullable(keyByWorkloadUid.get(attempt.workloadUid()))
                .map(byKey::get)
                .map(WorkloadEntry::workload)
                .filter(workload -> workload.attempt().workloadUid().equals(attempt.workloadUid()));
    }

    @Override
    public boolean anyAssignedTo(String cluster) {
        return Stream.concat(byCluster.get(cluster).stream(), due.stream())
                .flatMap(key -> assigned(key, cluster))
                .anyMatch(workload -> !workload.isFinished());
    }

    @Override
    public List<Attempt> attemptsOn(String cluster, BiPredicate<WorkloadSource, HubWorkload> which) {
        return assignedTo(cluster)
                .filter(workload -> which.test(sourceOf(get(workload.meta().key())), workload))
                .map(HubWorkload::attempt)
                .toList();
    }

    @Override
    public void revisitAllOn(String cluster) {
        assignedTo(cluster).forEach(workload -> due.add(workload.meta().key()));
    }

    /** May miss a Workload that has changed since it was last reconciled, but such a Workload is due anyway. */
    private Stream<HubWorkload> assignedTo(String cluster) {
        return byCluster.get(cluster).stream().flatMap(key -> assigned(key, cluster));
    }

    private Stream<HubWorkload> assigned(ObjectKey key, String cluster) {
        return find(key)
                .map(WorkloadEntry::workload)
                .filter(workload -> workload.worker().equals(Optional.of(cluster)) && !workload.isReleased())
                .stream();
    }

    /** Uses the UID in the Workload's attempts, which after an adoption differs from the Workload's own. */
    private void indexByUid(WorkloadEntry entry) {
        entry.indexedUid.ifPresent(uid -> keyByWorkloadUid.remove(uid, entry.key));
        entry.indexedUid.ifPresent(changedUids::add);
        entry.indexedUid =
                Optional.ofNullable(entry.workload()).map(HubWorkload::attempt).map(Attempt::workloadUid);
        entry.indexedUid.ifPresent(uid -> keyByWorkloadUid.put(uid, entry.key));
        entry.indexedUid.ifPresent(changedUids::add);
    }

    private HubJob parse(JobKind kind, ObjectNode object, ReferencedObjects references) {
        return gatedPods.addTo(compactor.job(kind, object, references));
    }
}
