package fairlead.manager.core.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import fairlead.api.Attempt;
import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.PodFailure;
import fairlead.api.resources.Quantities;
import fairlead.manager.lifecycle.faults.PastFaults;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.ReclaimedTime;
import fairlead.manager.lifecycle.model.SizeHistory;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.scheduler.quota.Admission;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What the ledger keeps of one attempt. It is stored as JSON, so its fields keep their names. Times are epoch seconds.
 *
 * @param cluster empty for the hub
 * @param start 0 if the attempt was never admitted
 * @param nodeRestarts how many of the job's earlier attempts were restarted for node faults
 * @param nodeFault whether it has failed with a node, and not by the job's own fault
 * @param closed when the hub stored the end, which after an outage is later than {@code end}
 */
record AttemptRecord(
        Attempt attempt,
        ObjectKey workload,
        String job,
        String kind,
        String submitter,
        String queue,
        String clusterQueue,
        String cluster,
        Outcome outcome,
        String cause,
        long submitted,
        long start,
        long end,
        long closed,
        List<Holding> held,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) int nodeRestarts,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean nodeFault) {

    private static final double GIB = 1L << 30;

    enum Outcome {
        RUNNING,
        /** The job lives on, and may get another attempt. */
        EVICTED,
        SUCCEEDED,
        FAILED,
        DELETED
    }

    /**
     * Quota that was held for a time.
     *
     * @param amounts in cores, GiB or units
     * @param after the seconds from the attempt's start to that time
     */
    record Holding(
            String flavor,
            Map<String, Double> amounts,
            double seconds,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) long after) {

        Holding {
            Objects.requireNonNull(flavor, "flavor");
        }
    }

    AttemptRecord {
        Stream.of(attempt, workload, job, kind, submitter, queue, clusterQueue, cluster, outcome, cause)
                .forEach(Objects::requireNonNull);
    }

    static AttemptRecord of(HubWorkload workload, Optional<HubJob> job, Outcome outcome, Instant now) {
        Admission admission = workload.conditions().isTrue(HubWorkload.ADMITTED) ? workload.admission() : null;
        long closed = (workload.isFinished() ? workload.finishedAt() : now).getEpochSecond();
        long start = admission == null ? 0 : workload.startedAt().getEpochSecond();
        // The job's own time is by the worker's clock, so it is kept within the hub's.
        long end = job.flatMap(known -> known.kind().endedAt(known.object()))
                .map(time -> Math.min(time.getEpochSecond(), closed))
                .orElse(closed);
        Meta meta = workload.meta();
        return new AttemptRecord(
                workload.attempt(),
                meta.key(),
                job.map(known -> known.meta().name())
                        .orElse(
                                meta.annotations().containsKey(Names.GROUP_WORKLOAD_ANNOTATION)
                                        ? meta.name()
                                        : HubJob.nameBehind(meta.key())),
                workload.kind(),
                meta.annotations().getOrDefault(Names.SUBMITTER_ANNOTATION, ""),
                workload.localQueue().name(),
                admission == null ? "" : admission.clusterQueue(),
                workload.worker().orElse(""),
                outcome,
                causeOf(workload, outcome),
                job.map(HubJob::meta).orElse(meta).created().getEpochSecond(),
                start,
                Math.max(start, end),
                closed,
                admission == null ? List.of() : holdings(workload, admission, start, Math.max(start, end)),
                workload.evictionsFor(Eviction.Reason.NODE_FAILURES),
                PastFaults.fatal(workload).isPresent());
    }

    boolean wasAdmitted() {
        return start != 0;
    }

    /** For a resized attempt, the most that it held on average in any of its periods. */
    double gpus() {
        return held.stream()
                .collect(Collectors.groupingBy(
                        Holding::after, Collectors.summingDouble(holding -> UsageTotals.gpusIn(holding.amounts()))))
                .values()
                .stream()
                .reduce(0.0, Math::max);
    }

    double gpuSeconds() {
        return held.stream()
                .mapToDouble(holding -> UsageTotals.gpusIn(holding.amounts()) * holding.seconds())
                .sum();
    }

    /** The epoch days on which it held quota. */
    LongStream days() {
        return LongStream.rangeClosed(UsageDay.dayOf(wasAdmitted() ? start : end), UsageDay.dayOf(end));
    }

    private static String causeOf(HubWorkload workload, Outcome outcome) {
        Conditions conditions = workload.conditions();
        String cause = switch (outcome) {
            case RUNNING, SUCCEEDED -> "";
            case FAILED ->
                workload.isFinished()
                        ? conditions.message(
                                conditions.isTrue(PodFailure.CONDITION) ? PodFailure.CONDITION : HubWorkload.FINISHED)
                        : conditions.message(HubWorkload.EVICTED);
            case EVICTED, DELETED ->
                workload.lastEviction().map(Eviction::message).orElse("");
        };
        return Text.shorten(cause, Thresholds.MAX_CAUSE_LENGTH);
    }

    private static List<Holding> holdings(HubWorkload workload, Admission admission, long start, long end) {
        if (SizeHistory.of(workload).periods().isEmpty()) {
            return atOneSize(workload, admission, (double) (end - start));
        }
        List<Holding> held = new ArrayList<>();
        for (SizeHistory.Period period :
                SizeHistory.until(workload, Instant.ofEpochSecond(end)).periods()) {
            long from = Math.max(start, period.from());
            long seconds = Math.min(end, period.until()) - from;
            if (seconds > 0) {
                period.held().forEach((flavor, mean) -> {
                    Map<String, Double> amounts = new TreeMap<>();
                    mean.forEach((resource, amount) -> amounts.put(resource, amount * units(resource, 1)));
                    held.add(new Holding(flavor, amounts, (double) seconds, from - start));
                });
            }
        }
        return held;
    }

    /** The pods that gave their quota back early count as one group, for their mean time. */
    private static List<Holding> atOneSize(HubWorkload workload, Admission admission, double seconds) {
        Map<String, Long> podSeconds = ReclaimedTime.of(workload).podSeconds();
        List<Holding> held = new ArrayList<>();
        for (Admission.Charge charge : admission.charges()) {
            int early = Math.min(charge.count(), workload.reclaimable().getOrDefault(charge.podSet(), 0));
            addPods(held, charge, charge.count() - early, seconds);
            if (early > 0) {
                addPods(
                        held,
                        charge,
                        early,
                        Math.min(seconds, podSeconds.getOrDefault(charge.podSet(), 0L) / (double) early));
            }
        }
        return held;
    }

    private static void addPods(List<Holding> held, Admission.Charge charge, int pods, double seconds) {
        Map<String, Map<String, Double>> byFlavor = new TreeMap<>();
        charge.flavors().forEach((resource, flavor) -> {
            double units = units(resource, charge.total().get(resource));
            if (units > 0 && pods > 0) {
                byFlavor.computeIfAbsent(flavor, first -> new TreeMap<>()).put(resource, units * pods / charge.count());
            }
        });
        byFlavor.forEach((flavor, amounts) -> held.add(new Holding(flavor, amounts, seconds, 0)));
    }

    private static double units(String resource, long amount) {
        return Quantities.units(resource, amount).doubleValue() / (Quantities.isBytes(resource) ? GIB : 1);
    }
}
