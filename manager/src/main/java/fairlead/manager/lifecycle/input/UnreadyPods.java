package fairlead.manager.lifecycle.input;

import fairlead.api.protocol.PodHealth;
import fairlead.manager.limits.Timeouts;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Since when each pod of an attempt has been seen to be unready. Each pod has its own clock, because a job of many short pods
 * always has one that is just starting.
 *
 * @param podlessSince null while the attempt has a pod
 */
public record UnreadyPods(
        Map<String, Period> periods, @Nullable Instant podlessSince) {
    public static final UnreadyPods NONE = new UnreadyPods(Map.of(), null);

    /** {@code wellSince} is null while the pod is unready. */
    record Period(Instant since, @Nullable Instant wellSince) {}

    /** {@code what} is a clause that a duration can follow. */
    public record Stuck(String what, Instant since) {}

    /** The state after a report of the pods' health, which is null while nothing is known of them. */
    public UnreadyPods after(@Nullable PodHealth health, Instant now) {
        if (health == null) {
            return NONE;
        }
        Map<String, Period> next = new HashMap<>();
        periods.forEach((pod, period) -> {
            Instant wellSince = Objects.requireNonNullElse(period.wellSince(), now);
            if (now.isBefore(wellSince.plus(Timeouts.POD_RECOVERY))) {
                next.put(pod, new Period(period.since(), wellSince));
            }
        });
        health.unwell()
                .forEach(pod -> next.compute(pod, (name, old) -> new Period(old == null ? now : old.since(), null)));
        return new UnreadyPods(
                Map.copyOf(next), health.hasPods() ? null : Objects.requireNonNullElse(podlessSince, now));
    }

    /** What has been wrong for the longest, if anything is wrong now. */
    public Optional<Stuck> longest() {
        if (podlessSince != null) {
            return Optional.of(new Stuck("The job has had no pod", podlessSince));
        }
        return periods.entrySet().stream()
                .filter(pod -> pod.getValue().wellSince() == null)
                .map(pod -> new Stuck(
                        "Pod %s has not been ready".formatted(pod.getKey()),
                        pod.getValue().since()))
                .min(Comparator.comparing(Stuck::since).thenComparing(Stuck::what));
    }
}
