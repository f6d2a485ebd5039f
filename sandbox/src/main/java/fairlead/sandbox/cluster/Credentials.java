package fairlead.sandbox.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.sandbox.host.Disk;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;

/** The address, CA and token with which one user reaches one cluster. */
public record Credentials(String cluster, String server, String caPem, String token) {
    /**
     * All clients share this instance, which is never closed, so closing one client does not stop another client's
     * watches.
     */
    static final Vertx VERTX = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(2)
            .setUseDaemonThread(true)
            // In nanoseconds. While a dozen servers start, a thread that waits for a core is not blocked.
            .setMaxEventLoopExecuteTime(Duration.ofSeconds(30).toNanos())
            // Vert.x would otherwise create a temporary directory, which a killed JVM leaves behind.
            .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));

    /** Self-contained, as a kubeconfig Secret must be. */
    public String kubeconfig() {
        return """
                apiVersion: v1
                kind: Config
                current-context: "%1$s"
                contexts:
                - name: "%1$s"
                  context: {cluster: "%1$s", user: "%1$s"}
                clusters:
                - name: "%1$s"
                  cluster:
                    server: %2$s
                    certificate-authority-data: %3$s
                users:
                - name: "%1$s"
                  user:
                    token: "%4$s"
                """.formatted(cluster, server, caData(), token);
    }

    /** The environment in which a program finds these credentials as it would its pod's. Writes them to the directory. */
    public Map<String, String> asInPod(Path directory) {
        URI address = URI.create(server);
        return Map.of(
                "KUBERNETES_SERVICE_HOST", address.getHost(),
                "KUBERNETES_SERVICE_PORT", Integer.toString(address.getPort()),
                "KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN",
                        Disk.write(directory.resolve("token"), token).toString(),
                "KUBERNETES_CERTS_CA_FILE",
                        Disk.write(directory.resolve("ca.crt"), caPem).toString());
    }

    /** A client that takes nothing from the environment. The caller closes it. */
    public KubernetesClient newClient() {
        return new KubernetesClientBuilder()
                .withHttpClientFactory(new Vertx5HttpClientFactory(VERTX))
                .withConfig(new ConfigBuilder(Config.empty())
                        .withMasterUrl(server)
                        .withCaCertData(caData())
                        .withOauthToken(token)
                        .withNamespace("default")
                        .withRequestRetryBackoffLimit(0)
                        .withRequestTimeout(30_000)
                        .build())
                .build();
    }

    private String caData() {
        return Base64.getEncoder().encodeToString(caPem.getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return "credentials for " + cluster;
    }
}
