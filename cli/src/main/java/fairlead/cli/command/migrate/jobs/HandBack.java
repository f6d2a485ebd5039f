package fairlead.cli.command.migrate.jobs;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.elastic.SizeOrder;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * The writes that give the jobs back to Kueue, for a hub on which no manager runs.
 *
 * @param origin what marks Kueue's copies
 */
public record HandBack(String origin) {

    /** Whether Fairlead started the job's attempt. Kueue could not tell its pods, and would start the job again. It would
     * also stop an adopted job that Fairlead has resized, or given a new member. */
    public static boolean isFairleads(KueueJob work) {
        ObjectNode workload = work.workload().orElseGet(Json::object);
        boolean inherited =
                work.conditions().message("Adopted").endsWith(work.attempt().workloadUid())
                        && work.status().at("/schedulingStats/evictions").isEmpty()
                        && Meta.annotation(workload, SizeOrder.REVISION_ANNOTATION)
                                .isEmpty()
                        && work.copies().stream()
                                .allMatch(copy -> copy.job().prebuiltWorkload().isPresent());
        return KueueJob.isOurs(workload)
                && work.hasQuota()
                && !work.conditions().isTrue("Finished")
                && !inherited;
    }

    /** What can be written for the job now. Plan again from what is then stored, until nothing is left. */
    public List<Write> writes(KueueJob work) {
        Stream<Write> copies = work.copies().stream().flatMap(this::unmark);
        Stream<KueueJob.Job> marked = work.isGroup()
                ? work.pods().stream().map(pod -> new KueueJob.Job(PodKind.POD, pod))
                : work.job().stream();
        Stream<Write> job = marked.filter(found -> !found.hasEnded())
                .flatMap(found -> Write.patch(
                        Fate.HUB,
                        found.kind().type(),
                        found.object(),
                        without(
                                Names.STARTED_ANNOTATION,
                                Names.LAST_ATTEMPT_ANNOTATION,
                                Names.HELD_ANNOTATION,
                                Names.INJECTED_ANNOTATION)));
        Stream<Write> workload = work.workload().stream()
                .filter(any -> !work.conditions().isTrue("Finished") && work.hasQuota())
                .flatMap(found -> disown(work, found));
        return Stream.of(copies, job, HubMembers.unmark(work), workload, admittedSet(work), waiting(work))
                .flatMap(writes -> writes)
                .toList();
    }

    /** Kueue gates each new pod itself, and would copy a gate in the template to the worker. */
    private static Stream<Write> admittedSet(KueueJob work) {
        if (work.job().filter(KueueJob.Job::isSet).isEmpty()
                || !work.hasQuota()
                || work.conditions().isTrue("Finished")) {
            return Stream.empty();
        }
        return (work.runsOnHub() ? RunningSets.writes(work, false) : WaitingSets.writes(work, false)).stream();
    }

    /** Kueue builds the Workloads of groups and sets in its own way, and does so anew for one that has none. */
    private static Stream<Write> waiting(KueueJob work) {
        boolean isSet = work.job().filter(KueueJob.Job::isSet).isPresent();
        if (!(isSet || work.isGroup()) || work.hasQuota() || work.conditions().isTrue("Finished")) {
            return Stream.empty();
        }
        List<Write> ungating = isSet ? WaitingSets.writes(work, false) : List.of();
        return !ungating.isEmpty() || SetGates.unfinished(work).isPresent()
                ? ungating.stream()
                : work.workload().stream()
                        .filter(KueueJob::isOurs)
                        .flatMap(found -> Write.delete(Fate.HUB, HubTypes.WORKLOAD, found, Names.FINALIZER));
    }

    /** Whether giving the job back would delete claims on the hub. */
    public static boolean wouldLoseClaims(KueueJob work) {
        return work.job()
                        .filter(job -> job.isSet() && job.isSuspended() && WaitingSets.wouldLoseClaims(job))
                        .isPresent()
                && !work.runsOnHub();
    }

    /** The condition goes last, since it is what tells the attempt from one of Fairlead's. */
    private static Stream<Write> disown(KueueJob work, ObjectNode workload) {
        ObjectNode patch = without(Names.JOB_DIGEST_ANNOTATION, Names.JOB_KIND_ANNOTATION);
        if (work.isGroup() && KueueJob.isOurs(workload)) {
            Groups.restoreOwners(patch, work);
        }
        // Kueue lets a set's pods use its Workload only if nothing else controls that.
        work.job().filter(job -> job.isSet() && KueueJob.isOurs(workload)).ifPresent(set -> {
            patch.withObject("/metadata/annotations").putNull(Names.PREBUILT_WORKLOAD);
            patch.withArray("/metadata/ownerReferences").add(set.kind().type().reference(set.meta()));
        });
        return Stream.concat(
                        Write.patch(Fate.HUB, HubTypes.WORKLOAD, workload, patch),
                        Write.status(
                                workload,
                                Json.object()
                                        .set(
                                                "conditions",
                                                work.conditions()
                                                        .without("Adopted")
                                                        .toJson())))
                .limit(1);
    }

    private Stream<Write> unmark(KueueJob.Copy copy) {
        ObjectNode patch = without(Names.COPY_ANNOTATION, Names.POD_SETS_ANNOTATION, PodNames.LIVE_ANNOTATION);
        patch.withObject("/metadata/labels")
                .put(Names.ORIGIN_LABEL, origin)
                .putNull(Names.WORKLOAD_UID_LABEL)
                .putNull(Names.ATTEMPT_LABEL)
                .putNull(PodNames.MIRRORED_LABEL);
        copy.job().meta().finalizers().stream()
                .filter(name -> !name.equals(Names.RESULT_FINALIZER))
                .forEach(patch.withArray("/metadata/finalizers")::add);
        Groups.unmarkMember(patch, copy.job());
        return Write.patch(copy.cluster(), copy.job().kind().type(), copy.job().object(), patch);
    }

    private static ObjectNode without(String... annotations) {
        ObjectNode patch = Json.object();
        Stream.of(annotations).forEach(patch.withObject("/metadata/annotations")::putNull);
        return patch;
    }
}
