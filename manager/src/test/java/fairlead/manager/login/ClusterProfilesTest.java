package fairlead.manager.login;

import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.config.AccessProvider;
import fairlead.runtime.kube.OptionalWatches.State;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterProfilesTest {
    private static final ObjectKey WEST = new ObjectKey("fairlead-system", "west");

    private final ClusterProfiles profiles = new ClusterProfiles(
            List.of(new AccessProvider("first", Json.object()), new AccessProvider("second", Json.object())));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            accessProviders: [{name: second, cluster: {server: a}}, {name: first, cluster: {server: b}}]                       | first  | b
            accessProviders: [{name: other, cluster: {server: a}}], credentialProviders: [{name: second, cluster: {server: b}}] | second | b
            accessProviders: [{name: first, cluster: {server: a}}], credentialProviders: [{name: first, cluster: {server: b}}]  | first  | a
            """)
    void takesTheOperatorsFirstProviderThatTheProfileListsEvenWhileTheWatchIsDown(
            String status, String provider, String server) {
        var resolved = profiles.resolve(WEST, Optional.of(yaml("status: {" + status + "}")), new State.Faulty("down"));

        var source = (KubeconfigSource.Profile) resolved.orElseThrow().found().orElseThrow();
        assertThat(source.provider().name()).isEqualTo(provider);
        assertThat(source.cluster()).isEqualTo(yaml("server: " + server));
    }

    @Test
    void saysNothingBeforeTheFirstListAndWhyThatFails() {
        assertThat(profiles.resolve(WEST, Optional.empty(), new State.Pending()))
                .isEmpty();

        var refused = profiles.resolve(WEST, Optional.empty(), new State.Faulty("it is forbidden"));
        assertThat(refused.orElseThrow().fault().orElseThrow().message())
                .contains("fairlead-system/west", "it is forbidden", "deploy/manager-rbac.yaml");
    }
}
