package fairlead.manager.lifecycle;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.Injection;
import fairlead.api.kueue.WorkloadSpec;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodToleration;
import fairlead.manager.queues.Catalog;
import fairlead.manager.scheduler.Admission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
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
                .flatMap(podSet -> chargeOf(podSet.name()).map(charge -> {
                    Injection all = merged(parts(charge));
                    List<PodToleration> tolerations =
                            PodToleration.parseAll(Json.MAPPER.valueToTree(all.tolerations()));
                    return podSet.withCount(charge.count())
                            .withShape(podSet.shape().with(all.nodeSelector(), tolerations));
                }))
                .toList();
    }

    /** A key for which a check asks another value than the pods, their flavors or another check have. */
    Optional<String> conflict() {
        return workload.spec().podSets().stream()
                .flatMap(podSet -> Stream.of(
                                clash(podSet, "/metadata/labels", Injection::labels),
                                clash(podSet, "/metadata/annotations", Injection::annotations),
                                clash(podSet, "/spec/nodeSelector", Injection::nodeSelector))
                        .flatMap(Optional::stream)
                        .map(key -> "An admission check wants another value for %s than pod set %s has."
                                .formatted(key, podSet.name())))
                .findFirst();
    }

    private Optional<String> clash(
            WorkloadSpec.PodSet podSet, String path, Function<Injection, Map<String, String>> field) {
        Map<String, String> entries = new HashMap<>(Json.strings(
                Objects.requireNonNullElseGet(podSet.template(), Json::object).at(path)));
        chargeOf(podSet.name()).flatMap(this::ofFlavors).map(field).forEach(entries::putAll);
        for (Injection update : CheckStates.of(workload).updatesFor(podSet.name())) {
            for (Map.Entry<String, String> wanted : field.apply(update).entrySet()) {
                if (!entries.computeIfAbsent(wanted.getKey(), key -> wanted.getValue())
                        .equals(wanted.getValue())) {
                    return Optional.of(wanted.getKey());
                }
            }
        }
        return Optional.empty();
    }

    private Stream<Admission.Charge> chargeOf(String podSet) {
        return admission.charges().stream().filter(charge -> charge.podSet().equals(podSet));
    }

    private Stream<Injection> parts(Admission.Charge charge) {
        return Stream.of(
                        ofFlavors(charge),
                        CheckStates.of(workload).updatesFor(charge.podSet()).stream(),
                        Stream.of(new Injection(Map.of(), Map.of(), charge.domain(), List.of())))
                .flatMap(parts -> parts);
    }

    private Stream<Injection> ofFlavors(Admission.Charge charge) {
        return charge.flavorNames().stream()
                .flatMap(name -> catalog.flavor(name).stream())
                .map(flavor -> new Injection(
                        Map.of(),
                        Map.of(),
                        flavor.nodeLabels(),
                        flavor.tolerations().valueStream().toList()));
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
