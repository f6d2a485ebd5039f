package fairlead.agent.core;

import static fairlead.api.kube.ResourceType.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.Message;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class NamespacesTest extends AgentHarness {
    @BeforeEach
    void twoNamespaces() {
        see(NAMESPACE, namespace("ml"));
        see(NAMESPACE, namespace("default"));
    }

    @Test
    void theInventoryListsTheNamespacesAndNoMessageRepeatsThem() {
        core.setNamespacesWatched(true);

        assertThat(core.takeInventory().namespaces()).containsExactly("default", "ml");
        see(NAMESPACE, changed(namespace("ml"), "metadata: {labels: {team: a}}"));
        assertThat(core.takeNamespaces()).isEmpty();
    }

    @Test
    void eachChangeSendsTheWholeSetLessTheTerminating() {
        core.setNamespacesWatched(true);
        core.takeInventory();

        see(NAMESPACE, namespace("web"));
        assertThat(core.takeNamespaces()).contains(names("default", "ml", "web"));

        see(NAMESPACE, terminating(namespace("ml")));
        assertThat(core.takeNamespaces()).contains(names("default", "web"));

        seeDeleted(NAMESPACE, namespace("web"));
        assertThat(core.takeNamespaces()).contains(names("default"));
    }

    @Test
    void noNamespaceIsReportedWhileTheirWatchIsDown() {
        assertThat(core.takeInventory().namespaces()).isEmpty();
        see(NAMESPACE, namespace("web"));
        assertThat(core.takeNamespaces()).isEmpty();

        core.setNamespacesWatched(true);
        assertThat(core.takeNamespaces()).contains(names("default", "ml", "web"));

        core.setNamespacesWatched(false);
        assertThat(core.takeNamespaces()).contains(names());
    }

    private static ObjectNode namespace(String name) {
        return NAMESPACE.newObject(ObjectKey.cluster(name));
    }

    private static Message.Namespaces names(String... names) {
        return new Message.Namespaces(List.of(names));
    }
}
