package fairlead.agent.core;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.agent.core.cluster.OwnerLimits;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Request.Verb;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class OwnerLimitsTest extends AgentHarness {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "data: {}",
                "data: {namespaces: 'web, ml'}",
                "data: {namespaces: \"web\\nm*\\n\", kinds: rayjobs.ray.io jobs.batch}",
                "data: {namespaces: '*'}"
            })
    void whatTheOwnerAllowsRuns(String fields) {
        see(ResourceType.CONFIG_MAP, limits(fields));

        running();

        assertThat(phase()).isEqualTo(Phase.RUNNING);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            data: {namespaces: 'm, ml-*, mlx'}        | does not allow namespace ml
            data: {namespaces: ''}                    | does not allow namespace ml
            data: {kinds: jobs.batch.volcano.sh}      | does not allow jobs.batch
            data: {namespace: ml}                     | has the key "namespace"
            data: {namespaces: '[ml]'}                | has a malformed item 1 under namespaces
            data: {kinds: 'jobs.batch, batch/job'}    | has a malformed item 2 under kinds
            binaryData: {namespaces: bWw=}            | has binaryData
            """)
    void anythingElseIsRefusedWithTheReason(String fields, String reason) {
        see(ResourceType.CONFIG_MAP, limits(fields));

        assertRefused(reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kube-system     |                  | REJECTED
            fairlead-system |                  | REJECTED
            kube-public     |                  | REJECTED
            kube-system     | *                | REJECTED
            kube-system     | kube-*           | REJECTED
            kube-system     | *, kube-system   | CREATING
            fairlead-system | fairlead-system  | CREATING
            kubeflow        |                  | CREATING
            """)
    void aSystemNamespaceMustBeAllowedByItsFullName(String namespace, String allowed, Phase phase) {
        if (allowed != null) {
            see(ResourceType.CONFIG_MAP, limits("data: {namespaces: '%s'}".formatted(allowed)));
        }

        core.obey(new Message.Assign(
                ATTEMPT, changed(prepared(), "metadata: {namespace: %s}".formatted(namespace)), Progress.NONE));

        assertThat(phase()).isEqualTo(phase);
        assertThat(calls()).hasSize(phase == Phase.CREATING ? 1 : 0);
    }

    @Test
    void limitsThatCannotBeReadRefuseEveryNewCopy() {
        core.setLimitsStale(Optional.of("the watch of configmaps is down"));

        assertRefused("the watch of configmaps is down");
    }

    @Test
    void deletingTheLimitsLiftsThemAndOtherConfigMapsSetNone() {
        ObjectNode malformed = limits("data: {namespace: web}");
        see(ResourceType.CONFIG_MAP, malformed);
        seeDeleted(ResourceType.CONFIG_MAP, malformed);
        see(ResourceType.CONFIG_MAP, changed(malformed, "metadata: {name: kube-root-ca.crt}"));

        running();

        assertThat(phase()).isEqualTo(Phase.RUNNING);
    }

    @Test
    void aCopyThatRunsIsLeftAloneAlsoByARestartedAgent() {
        see(ResourceType.CONFIG_MAP, limits("data: {namespaces: web}"));
        see(JOB.type(), copy());

        assign();

        assertThat(calls()).isEmpty();
        assertThat(phase()).isEqualTo(Phase.RUNNING);
        remove(false);
        expect(Verb.DELETE);
    }

    private void assertRefused(String reason) {
        assign();

        assertThat(calls()).isEmpty();
        assertThat(phase()).isEqualTo(Phase.REJECTED);
        assertThat(report().note()).contains(reason, "ConfigMap fairlead-system/fairlead-limits");
    }

    private ObjectNode limits(String fields) {
        return changed(ResourceType.CONFIG_MAP.newObject(OwnerLimits.KEY), fields);
    }
}
