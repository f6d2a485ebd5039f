package fairlead.agent.core.pods;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.limits.Timeouts;
import fairlead.api.Json;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Selects the events of a part of an attempt that may be waiting for a missing object, and interprets them. */
sealed interface EventQuery {
    String fieldSelector();

    default Request request(String namespace) {

        return Request.list(ResourceType.EVENT, namespace, Map.of())
                .with("fieldSelector", fieldSelector())
                .with("limit", Integer.toString(Timeouts.MAX_EVENTS));
    }

    /** The note that names the object, given the selected events, newest first. */
    Optional<String> missingObject(List<JsonNode> events, Copy copy);

    /** A pod that has a node and has not started. */
    record UnstartedPod(String uid, StartupStatus.SeeEvents stage) implements EventQuery {
        private static final Set<String> AFTER_MOUNTING = Set.of("Pulling", "Pulled", "Created", "Started");

        @Override
        public String fieldSelector() {
            return "involvedObject.uid=" + uid;
        }

        @Override
        public Optional<String> missingObject(List<JsonNode> events, Copy copy) {
            // The pod's status stays the same during a long pull, and the warning outlives its cause.
            if (stage == StartupStatus.SeeEvents.MOUNTING
                    && events.stream().anyMatch(event -> AFTER_MOUNTING.contains(text(event, "/reason")))) {
                return Optional.empty();
            }
            String namespace = copy.meta().key().namespace();
            return events.stream()
                    .filter(event -> text(event, "/reason").equals(stage.eventReason))
                    .flatMap(event -> MissingObjects.namedIn(text(event, "/message"), namespace).stream())
                    .findFirst();
        }
    }

    /** Pod sets without a pod, which the copy's own controller may have failed to create. */
    record CopyCannotCreatePods(String uid, Set<String> existingAccounts) implements EventQuery {
        @Override
        public String fieldSelector() {
            return "type=Warning,involvedObject.uid=" + uid;
        }

        @Override
        public Optional<String> missingObject(List<JsonNode> events, Copy copy) {
            return missingAccount(events, copy, (event, account) -> !existingAccounts.contains(account));
        }
    }

    /**
     * Pod sets without a pod, which a child job's controller may have failed to create. Children are not watched, and
     * event reasons differ by operator, so all warnings are read.
     */
    record ChildCannotCreatePods(Set<String> existingAccounts) implements EventQuery {
        @Override
        public String fieldSelector() {
            return "type=Warning,involvedObject.kind!=Pod";
        }

        @Override
        public Optional<String> missingObject(List<JsonNode> events, Copy copy) {
            return missingAccount(
                    events,
                    copy,
                    (event, account) -> !existingAccounts.contains(account)
                            && !lastSeen(event).isBefore(copy.meta().created())
                            && (uses(copy, account) || isFromUnseenTemplate(event, copy)));
        }

        private static boolean uses(Copy copy, String account) {
            return Stream.of("serviceAccountName", "serviceAccount")
                    .flatMap(field -> copy.object().path("spec").findValues(field).stream())
                    .anyMatch(name -> Json.text(name).equals(account));
        }

        /** Where the pod templates are in another object, only the child's name ties it to the copy. */
        private static boolean isFromUnseenTemplate(JsonNode event, Copy copy) {
            return !copy.kind().referencedTypes().isEmpty()
                    && Copies.admittedPods(copy.meta()).keySet().stream()
                            .anyMatch(podSet -> text(event, "/involvedObject/name")
                                    .startsWith(copy.meta().name() + "-" + podSet + "-"));
        }
    }

    /** When an event last occurred. Which field says so depends on the API that it was written through. */
    static Instant lastSeen(JsonNode event) {
        return Stream.of("/series/lastObservedTime", "/lastTimestamp", "/eventTime", "/metadata/creationTimestamp")
                .map(path -> text(event, path))
                .filter(time -> !time.isEmpty())
                .findFirst()
                .map(Instant::parse)
                .orElse(Instant.EPOCH);
    }

    private static Optional<String> missingAccount(
            List<JsonNode> events, Copy copy, BiPredicate<JsonNode, String> concernsCopy) {
        return events.stream()
                .flatMap(
                        event -> MissingObjects.accountIn(text(event, "/message"))
                                .filter(account -> concernsCopy.test(event, account))
                                .stream())
                .findFirst()
                .map(account -> MissingObjects.absent(
                        "ServiceAccount", account, copy.meta().key().namespace()));
    }

    private static String text(JsonNode event, String path) {
        return Json.text(event.at(path));
    }
}
