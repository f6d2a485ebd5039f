package fairlead.api.kinds.copy;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.BuiltInKinds;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class GoRoundTripTest {
    private static final JobKind KIND = BuiltInKinds.PYTORCH;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            env: [{valueFrom: {resourceFieldRef: {resource: limits.cpu}}}] | env: [{valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "0"}}}]
            resourceFieldRef: {divisor: 1000m}                             | resourceFieldRef: {divisor: "1"}
            env: [{name: A, value: ""}]                                    | env: [{name: A}]
            hostNetwork: false, tty: false, args: []                       | metadata: {creationTimestamp: null}, resources: {}
            ports: [{containerPort: 80, hostPort: 0}]                      | ports: [{containerPort: 80}]
            livenessProbe: {initialDelaySeconds: 0, timeoutSeconds: 1}     | livenessProbe: {timeoutSeconds: 1}
            ports: [{port: 80}]                                            | ports: [{port: 80, targetPort: 0}]
            limits: {cpu: 0.5, memory: 1024Mi}, overhead: {cpu: 1}         | limits: {cpu: 500m, memory: 1Gi}, overhead: {cpu: "1"}
            minResources: {cpu: 2}, emptyDir: {sizeLimit: 2048Ki}          | minResources: {cpu: "2"}, emptyDir: {sizeLimit: 2Mi}
            """)
    void whatGoAddsDropsOrRespellsIsNoEditInEitherDirection(String written, String writtenBack) {
        assertThat(GoRoundTrip.editedFields(KIND, job(written), job(writtenBack)))
                .isEmpty();
        assertThat(GoRoundTrip.editedFields(KIND, job(writtenBack), job(written)))
                .isEmpty();
        assertThat(Copies.comparableSpec(KIND, job(written)).toString())
                .isEqualTo(Copies.comparableSpec(KIND, job(writtenBack)).toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            automountServiceAccountToken: false
            enableServiceLinks: false
            hostUsers: false
            securityContext: {allowPrivilegeEscalation: false}
            securityContext: {runAsNonRoot: false}
            network: {enableDNSHostnames: false}
            securityContext: {runAsUser: 0}
            backoffLimit: 0
            nodeSelector: {node-role.kubernetes.io/gpu: ""}
            metadata: {labels: {tty: ""}}
            rayStartParams: {block: ""}
            plugins: {ssh: []}
            volumeClaimTemplate: {spec: {storageClassName: ""}}
            namespaceSelector: {}
            resourceFieldRef: {divisor: 1m}
            """)
    void aZeroValueThatMeansSomethingIsAnEditInEitherDirection(String field) {
        assertThat(GoRoundTrip.editedFields(KIND, job(""), job(field))).containsExactly("parts");
        assertThat(GoRoundTrip.editedFields(KIND, job(field), job(""))).containsExactly("parts");
    }

    @Test
    void anUnknownFlagCountsWhenItIsAddedButMayBeDroppedByItsOperator() {
        ObjectNode off = job("novelty: {enabled: false}");

        assertThat(GoRoundTrip.editedFields(KIND, job(""), off)).containsExactly("parts");
        assertThat(GoRoundTrip.editedFields(KIND, off, job(""))).isEmpty();
        assertThat(GoRoundTrip.editedFields(KIND, off, job("novelty: {enabled: true}")))
                .containsExactly("parts");
    }

    private static ObjectNode job(String fields) {
        return yaml("spec: {parts: [{name: a, %s}]}".formatted(fields));
    }
}
