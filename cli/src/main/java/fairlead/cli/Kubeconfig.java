package fairlead.cli;

import static java.util.stream.Collectors.joining;

import fairlead.api.InvalidInputException;
import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.Context;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.fabric8.kubernetes.client.utils.Utils;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The user's kubeconfig files, found and merged as kubectl does. Left to itself, fabric8 answers a
 * missing file or a mistyped context with another cluster: the in-cluster one or the current one.
 */
final class Kubeconfig {
    private final List<io.fabric8.kubernetes.api.model.Config> documents;
    private final String subject;

    private Kubeconfig(List<Path> files) {
        this.documents = files.stream().map(Kubeconfig::parse).toList();
        this.subject = "kubeconfig " + join(files);
    }

    static Kubeconfig find(@Nullable Path flag, Map<String, String> environment) {
        List<Path> candidates = flag != null ? List.of(flag) : defaultFiles(environment);
        List<Path> files = candidates.stream().filter(Files::exists).toList();
        if (files.isEmpty()) {
            throw new InvalidInputException("no kubeconfig found at %s. Name the hub's with --kubeconfig or KUBECONFIG."
                    .formatted(join(candidates)));
        }
        return new Kubeconfig(files);
    }

    private static List<Path> defaultFiles(Map<String, String> environment) {
        List<Path> listed = Stream.of(environment.getOrDefault("KUBECONFIG", "").split(File.pathSeparator))
                .filter(name -> !name.isEmpty())
                .map(Path::of)
                .toList();
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        return listed.isEmpty() ? List.of(Path.of(home, ".kube", "config")) : listed;
    }

    private static io.fabric8.kubernetes.api.model.Config parse(Path file) {
        try {
            // Blank files are common in KUBECONFIG, and kubectl skips them.
            return Files.isRegularFile(file) && Files.size(file) == 0
                    ? new io.fabric8.kubernetes.api.model.Config()
                    : Objects.requireNonNull(
                            KubeConfigUtils.parseConfig(file.toAbsolutePath().toFile()));
        } catch (IOException | RuntimeException e) {
            // The parser's message would quote the file, credentials included.
            throw new InvalidInputException(
                    "kubeconfig %s is unreadable or malformed. Check it with \"kubectl config view\".".formatted(file));
        }
    }

    /** The client settings of a context, or of the current one if the name is empty. */
    Config select(String requested) {
        String name = requested.isEmpty() ? currentContext() : requested;
        Context context = all(document -> document.getContexts())
                .filter(entry -> name.equals(entry.getName()) && entry.getContext() != null)
                .map(NamedContext::getContext)
                .findFirst()
                .orElseThrow(() -> refusal("has no context \"%s\". %s".formatted(name, chooseContext())));
        requireServer(name, context);
        Config config = Config.empty();
        KubeConfigUtils.merge(config, name, documents.toArray(io.fabric8.kubernetes.api.model.Config[]::new));
        all(document -> document.getUsers())
                .filter(entry -> Objects.equals(entry.getName(), context.getUser()))
                .findFirst()
                .ifPresent(user -> addWhatFabric8Skips(user, config));
        return config;
    }

    private String currentContext() {
        return documents.stream()
                .map(document -> document.getCurrentContext())
                .filter(Utils::isNotNullOrEmpty)
                .findFirst()
                .orElseThrow(() -> refusal("has no current context. " + chooseContext()));
    }

    private String chooseContext() {
        String names = all(document -> document.getContexts())
                .map(NamedContext::getName)
                .distinct()
                .collect(joining(", "));
        return names.isEmpty()
                ? "Name the hub's kubeconfig with --kubeconfig."
                : "Give --context one of: " + names + ".";
    }

    private void requireServer(String name, Context context) {
        boolean hasServer = all(document -> document.getClusters())
                .filter(entry -> Objects.equals(entry.getName(), context.getCluster()))
                .findFirst()
                .map(NamedCluster::getCluster)
                .filter(cluster -> Utils.isNotNullOrEmpty(cluster.getServer()))
                .isPresent();
        if (!hasServer) {
            throw refusal(
                    "has no server for context \"%s\". Add one with \"kubectl config set-cluster\".".formatted(name));
        }
    }

    private void addWhatFabric8Skips(NamedAuthInfo entry, Config config) {
        AuthInfo user = entry.getUser();
        if (user == null) {
            return;
        }
        if (Utils.isNotNullOrEmpty(user.getAs())) {
            config.setImpersonateUsername(user.getAs());
            config.setImpersonateGroups(user.getAsGroups().toArray(String[]::new));
            config.setImpersonateExtras(user.getAsUserExtra());
        }
        if (Utils.isNotNullOrEmpty(user.getTokenFile())) {
            Path file = config.getFileWithAuthInfo().toPath().resolveSibling(user.getTokenFile());
            try {
                config.setOauthToken(Files.readString(file).strip());
            } catch (IOException e) {
                throw refusal("names the tokenFile %s, which cannot be read. Correct the path.".formatted(file));
            }
        }
    }

    /** The first file to define a name wins. */
    private <T> Stream<T> all(Function<io.fabric8.kubernetes.api.model.Config, @Nullable List<T>> section) {
        return documents.stream().map(section).filter(Objects::nonNull).flatMap(List::stream);
    }

    private static String join(List<Path> files) {
        return files.stream().map(Path::toString).collect(joining(File.pathSeparator));
    }

    private InvalidInputException refusal(String predicate) {
        return new InvalidInputException(subject + " " + predicate);
    }
}
