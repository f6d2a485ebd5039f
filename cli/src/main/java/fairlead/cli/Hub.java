package fairlead.cli;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;

import fairlead.api.InvalidInputException;
import fairlead.api.kueue.Workload;
import fairlead.api.worker.WorkerCluster;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Listable;
import io.fabric8.kubernetes.client.utils.Utils;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import tools.jackson.core.JacksonException;

/** Reads from the hub's API server, and turns each way of failing into one sentence and a remedy. */
final class Hub implements AutoCloseable {
    private static final long PAGE_SIZE = 500;
    private static final Pattern NAMESPACE = Pattern.compile("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");

    private final KubernetesClient client;
    private final String subject;

    Hub(Config config, Duration timeout) {
        // Somebody is waiting, and can run the command again.
        config.setRequestRetryBackoffLimit(0);
        config.setConnectionTimeout(Math.toIntExact(timeout.toMillis()));
        config.setRequestTimeout(Math.toIntExact(timeout.toMillis()));
        subject = "the hub at " + config.getMasterUrl().replaceFirst("//[^/]*@", "//");
        try {
            client = new KubernetesClientBuilder().withConfig(config).build();
        } catch (KubernetesClientException | IllegalArgumentException e) {
            throw refusal("has an unusable address, certificate or key in the kubeconfig (%s). Correct it there."
                    .formatted(rootCause(e)));
        }
    }

    String namespace() {
        String namespace = Utils.isNullOrEmpty(client.getNamespace()) ? "default" : client.getNamespace();
        if (!NAMESPACE.matcher(namespace).matches()) {
            throw new InvalidInputException(
                    "\"%s\" cannot be a namespace. Give -n lower-case letters, digits and '-'.".formatted(namespace));
        }
        return namespace;
    }

    List<WorkerCluster> workerClusters() {
        return list(WorkerCluster.class, client.resources(WorkerCluster.class));
    }

    List<Workload> workloads(boolean allNamespaces) {
        var workloads = client.resources(Workload.class);
        return list(Workload.class, allNamespaces ? workloads.inAnyNamespace() : workloads.inNamespace(namespace()));
    }

    private <T extends HasMetadata> List<T> list(Class<T> type, Listable<KubernetesResourceList<T>> source) {
        List<T> items = new ArrayList<>();
        var options = new ListOptionsBuilder().withLimit(PAGE_SIZE);
        try {
            do {
                KubernetesResourceList<T> page = source.list(options.build());
                items.addAll(page.getItems());
                options.withContinue(
                        page.getMetadata() == null ? null : page.getMetadata().getContinue());
            } while (Utils.isNotNullOrEmpty(options.getContinue()));
            return items;
        } catch (KubernetesClientException | JacksonException e) {
            throw refusal(explain(e, HasMetadata.getFullResourceName(type) + " " + HasMetadata.getVersion(type)));
        }
    }

    private static String explain(RuntimeException failure, String resource) {
        if (failure instanceof KubernetesClientException answer && answer.getCode() > 0) {
            String said = answer.getStatus() == null
                    ? "no details"
                    : Objects.requireNonNullElse(answer.getStatus().getMessage(), "no details");
            return switch (answer.getCode()) {
                case HTTP_UNAUTHORIZED -> "rejected your credentials. Log in again, or renew them in the kubeconfig.";
                case HTTP_FORBIDDEN -> "denied access (%s). Ask its administrator for that permission.".formatted(said);
                case HTTP_NOT_FOUND ->
                    "does not serve " + resource + ". Check that this context is the hub, and install the CRDs with"
                            + " \"kubectl apply --server-side -f deploy/crds\".";
                default -> "answered %d (%s). Try again, or check its API server.".formatted(answer.getCode(), said);
            };
        }
        if (causes(failure).anyMatch(JacksonException.class::isInstance)) {
            return "sent %s that this program cannot read. Check that it is the hub, and of the same version."
                    .formatted(resource);
        }
        if (causes(failure).anyMatch(TimeoutException.class::isInstance)) {
            return "did not answer in time. Check that it is up, or raise --request-timeout.";
        }
        if (causes(failure).anyMatch(SSLException.class::isInstance)) {
            return "failed the TLS handshake (%s). Check the server and the certificates in the kubeconfig."
                    .formatted(rootCause(failure));
        }
        return "cannot be reached (%s). Check that it is up, and that --context names it."
                .formatted(rootCause(failure));
    }

    private static String rootCause(Throwable failure) {
        Throwable root = causes(failure).reduce(failure, (outer, inner) -> inner);
        return Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
    }

    private InvalidInputException refusal(String predicate) {
        return new InvalidInputException(subject + " " + predicate);
    }

    @Override
    public void close() {
        client.close();
    }
}
