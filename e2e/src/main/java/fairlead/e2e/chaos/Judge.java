package fairlead.e2e.chaos;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks the evidence of a run against Fairlead's promises. */
final class Judge {
    enum Violation {
        LOST("jobs lost"),
        COMPLETED_TWICE("jobs run twice to completion"),
        OVERLAP("jobs with overlapping copies"),
        INDEX_REDONE("completed indexes run again"),
        FALSE_PROGRESS("indexes that the hub showed as completed before they were"),
        OVER_ADMITTED("admissions past the quota"),
        OVER_RUN("pods started past the quota"),
        ORPHAN("orphans"),
        QUOTA("quota figures above 0"),
        RESTARTED("undisturbed jobs restarted"),
        SECOND_WRITER("writes by a manager without the Lease"),
        CRASH("crashes of a manager or agent");

        final String label;

        Violation(String label) {
            this.label = label;
        }
    }

    /** Only exceptions from Fairlead's code: Vert.x may log one of its own when a connection breaks. */
    private static final Pattern CRASH =
            Pattern.compile("(?s)Cannot go on|OutOfMemoryError|Unhandled exception.*\\sat fairlead\\.");

    private Judge() {}

    /** The violations of each kind that has any. A run passes if this is empty. */
    static Map<Violation, List<String>> verdict(Evidence evidence) {
        Map<Violation, List<String>> verdict = new EnumMap<>(Violation.class);
        Map<String, List<PodLifetime>> byJob =
                evidence.pods().stream().collect(Collectors.groupingBy(PodLifetime::job));
        BiConsumer<Violation, Object> report = (kind, which) ->
                verdict.computeIfAbsent(kind, none -> new ArrayList<>()).add(which.toString());
        for (String job : evidence.submitted()) {
            List<PodLifetime> pods = byJob.getOrDefault(job, List.of());
            // Counted by copy, since a worker's Job controller may create a second pod when its API server loses an
            // answer.
            long successes = copies(pods.stream().filter(PodLifetime::succeeded).toList());
            if (successes == 0 || !evidence.complete().contains(job)) {
                report.accept(Violation.LOST, job);
            }
            if (successes > 1 && pods.stream().allMatch(pod -> pod.index().isEmpty())) {
                report.accept(Violation.COMPLETED_TWICE, job);
            }
            if (pods.stream()
                    .anyMatch(one ->
                            pods.stream().anyMatch(other -> !one.copy().equals(other.copy()) && one.overlaps(other)))) {
                report.accept(Violation.OVERLAP, job);
            }
            if (evidence.steady().contains(job) && copies(pods) > 1) {
                report.accept(Violation.RESTARTED, job);
            }
        }
        redoneIndexes(evidence, byJob).forEach(index -> report.accept(Violation.INDEX_REDONE, index));
        falseProgress(evidence, byJob).forEach(index -> report.accept(Violation.FALSE_PROGRESS, index));
        Predicate<UsageSample> pastQuota = sample -> sample.cpus() > evidence.cpuQuota();
        AdmissionHistory.usage(evidence.hubWrites()).stream()
                .filter(pastQuota)
                .forEach(sample -> report.accept(Violation.OVER_ADMITTED, sample));
        PodLifetime.usage(evidence.pods()).stream()
                .filter(pastQuota)
                .forEach(sample -> report.accept(Violation.OVER_RUN, sample));
        evidence.leftovers().forEach(leftover -> report.accept(Violation.ORPHAN, leftover));
        evidence.quota().forEach((figure, value) -> {
            if (!value.equals("0")) {
                report.accept(Violation.QUOTA, "%s: \"%s\"".formatted(figure, value));
            }
        });
        ManagerWrites.withoutLease(evidence.hubWrites())
                .forEach(write -> report.accept(Violation.SECOND_WRITER, write));
        evidence.logEntries().stream()
                .filter(CRASH.asPredicate())
                .forEach(entry -> report.accept(Violation.CRASH, entry));
        return verdict;
    }

    /**
     * Reads the copies' statuses and not their pods, since Kubernetes does not count a pod that succeeds just as it is
     * stopped.
     */
    private static Stream<String> redoneIndexes(Evidence evidence, Map<String, List<PodLifetime>> byJob) {
        return evidence.progress().stream()
                .flatMap(shown -> byJob.getOrDefault(shown.job(), List.of()).stream()
                        .filter(pod -> shown.indexes().contains(pod.index())
                                && pod.start().isAfter(shown.time())))
                .map(pod -> pod.job() + "/" + pod.index()
                        + (repeatsItsOwnCopy(pod, evidence.pods())
                                ? ", by the Job controller of the copy that had completed it"
                                : ""))
                .distinct();
    }

    /**
     * After its API server is killed, a Job controller with a stale cache can repeat an index within one copy. The
     * repeat still counts as a violation, and the report names this cause.
     */
    private static boolean repeatsItsOwnCopy(PodLifetime pod, List<PodLifetime> pods) {
        return pods.stream()
                .anyMatch(earlier -> earlier.copy().equals(pod.copy())
                        && earlier.index().equals(pod.index())
                        && earlier.succeeded()
                        && earlier.end().isBefore(pod.start()));
    }

    private static Stream<String> falseProgress(Evidence evidence, Map<String, List<PodLifetime>> byJob) {
        return ProgressWrite.in(evidence.hubWrites()).stream()
                .flatMap(shown -> shown.indexes().stream()
                        .filter(index -> byJob.getOrDefault(shown.job(), List.of()).stream()
                                .noneMatch(pod -> pod.index().equals(index)
                                        && pod.succeeded()
                                        && !pod.end().isAfter(shown.time())))
                        .map(index -> shown.job() + "/" + index))
                .distinct();
    }

    static long copies(List<PodLifetime> pods) {
        return pods.stream().map(PodLifetime::copy).distinct().count();
    }
}
