package fairlead.manager.lifecycle;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.Injection;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodShape;
import fairlead.api.nodes.PodToleration;
import fairlead.manager.queues.Catalog;
import fairlead.manager.scheduler.Admission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What an admission adds to each pod set: its flavors, its rack or block, and what the admission checks ask for. */
record Grants(HubWorkload workload, Admission admission, Catalog catalog) {
    /** By pod set. Empty if a flavor has gone. The labels are Fairlead's own, which nothing overrides. */
    Optional<Map<String, Injection>> injections(Map<String, String> labels) {
        if (admission.flavorNames().stream().map(catalog::flavor).anyMatch(Optional::isEmpty)) {
            return Optional.empty();
        }
        Map<String, String> annotations =
                new HashMap<>(Map.of(Names.WORKLOAD_ANNOTATION, workload.meta().name()));
        if (!admission.cluster().isEmpty()) {
            annotations.put(Names.CLUSTER_ANNOTATION, admission.cluster());
        }
        Injection own = new Injection(labels, annotations, Map.of(), List.of());
        Map<String, Injection> injections = new HashMap<>();
        admission
                .charges()
                .forEach(charge ->
                        injections.put(charge.podSet(), merged(Stream.concat(parts(charge), Stream.of(own)))));
        return Optional.of(injections);
    }

    /** The pod sets as they will run. */
    List<PodSet> podSets() {
        return workload.podSets().stream()
                .flatMap(podSet -> chargeOf(podSet).map(charge -> {
                    Injection all = merged(parts(charge));
                    List<PodToleration> tolerations =
                            PodToleration.parseAll(Json.MAPPER.valueToTree(all.tolerations()));
                    return podSet.withCount(charge.count())
                            .withShape(podSet.shape().with(all.nodeSelector(), tolerations));
                }))
                .toList();
    }

    /** A node label for which a check asks another value than the pods or their flavors have. */
    Optional<String> conflict() {
        for (PodSet podSet : workload.podSets()) {
            PodShape shape = podSet.shape();
            for (Injection part : chargeOf(podSet).flatMap(this::parts).toList()) {
                Optional<String> label = shape.conflictWith(part.nodeSelector());
                if (label.isPresent()) {
                    return Optional.of("An admission check wants another value for %s than pod set %s selects."
                            .formatted(label.get(), podSet.name()));
                }
                shape = shape.with(part.nodeSelector(), List.of());
            }
        }
        return Optional.empty();
    }

    private Stream<Admission.Charge> chargeOf(PodSet podSet) {
        return admission.charges().stream().filter(charge -> charge.podSet().equals(podSet.name()));
    }

    private Stream<Injection> parts(Admission.Charge charge) {
        List<Injection> parts = new ArrayList<>();
        charge.flavorNames()
                .forEach(name -> catalog.flavor(name)
                        .ifPresent(flavor -> parts.add(new Injection(
                                Map.of(),
                                Map.of(),
                                flavor.nodeLabels(),
                                flavor.tolerations().valueStream().toList()))));
        parts.addAll(CheckStates.of(workload).updatesFor(charge.podSet()));
        parts.add(new Injection(Map.of(), Map.of(), charge.domain(), List.of()));
        return parts.stream();
    }

    private static Injection merged(Stream<Injection> parts) {
        Map<String, String> labels = new HashMap<>();
        Map<String, String> annotations = new HashMap<>();
        Map<String, String> selector = new HashMap<>();
        List<JsonNode> tolerations = new ArrayList<>();
        parts.forEach(part -> {
            labels.putAll(part.labels());
            annotations.putAll(part.annotations());
            selector.putAll(part.nodeSelector());
            tolerations.addAll(part.tolerations());
        });
        return new Injection(labels, annotations, selector, tolerations);
    }
}
