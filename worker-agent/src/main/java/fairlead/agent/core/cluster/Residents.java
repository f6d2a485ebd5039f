package fairlead.agent.core.cluster;

import fairlead.agent.core.pods.PodInfo;
import fairlead.api.nodes.InterPodRules;
import fairlead.api.nodes.InterPodRules.Term;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Decides which bound pods the manager is told of, beyond the room that they take: those with an anti-affinity, and those
 * that the rules of a reviewed pod concern. All pods' labels would be too much to send.
 */
public final class Residents {
    /** What the reviewed pods look out for. */
    public record Interest(Set<Term> terms, Set<Integer> ports) {
        static final Interest NONE = new Interest(Set.of(), Set.of());

        boolean concerns(PodInfo pod) {
            return pod.rules().hostPorts().stream().anyMatch(port -> ports.contains(port.port()))
                    || terms.stream().anyMatch(term -> term.selects(pod.rules()));
        }
    }

    /** How many bound pods have each term of anti-affinity. */
    private final Map<Term, Integer> aversions = new HashMap<>();

    private final Set<Term> newAversions = new HashSet<>();
    private Interest interest = Interest.NONE;
    private Interest reported = Interest.NONE;

    public void setInterest(Interest latest) {
        interest = latest;
    }

    /** Whether the anti-affinity of any bound pod selects this pod. */
    public boolean anyRepels(InterPodRules pod) {
        return aversions.keySet().stream().anyMatch(term -> term.selects(pod));
    }

    /** The terms of anti-affinity that have come since the last call. */
    public List<Term> takeNewAversions() {
        List<Term> terms = List.copyOf(newAversions);
        newAversions.clear();
        return terms;
    }

    void bound(PodInfo pod) {
        for (Term term : pod.rules().aversions()) {
            if (aversions.merge(term, 1, Integer::sum) == 1) {
                newAversions.add(term);
            }
        }
    }

    void gone(PodInfo pod) {
        pod.rules()
                .aversions()
                .forEach(term -> aversions.computeIfPresent(term, (same, pods) -> pods == 1 ? null : pods - 1));
    }

    Optional<InterPodRules> of(PodInfo pod) {
        return !pod.rules().aversions().isEmpty() || interest.concerns(pod)
                ? Optional.of(pod.rules())
                : Optional.empty();
    }

    /** Selects the pods that may have become of interest since the last call. */
    Optional<Predicate<PodInfo>> takeNewInterest() {
        Interest before = reported;
        reported = interest;
        if (before.equals(interest)) {
            return Optional.empty();
        }
        Interest added = new Interest(new HashSet<>(interest.terms()), new HashSet<>(interest.ports()));
        added.terms().removeAll(before.terms());
        added.ports().removeAll(before.ports());
        return added.equals(Interest.NONE) ? Optional.empty() : Optional.of(added::concerns);
    }
}
