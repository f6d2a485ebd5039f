package fairlead.e2e.install;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.fixtures.Manifest;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Disk;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What can be told of the charts without a cluster. */
class ChartsTest {
    @AutoClose
    static final Workspace WORKSPACE =
            Workspace.open(Build.current().root().resolve("e2e/target/charts"), System.out::println);

    private final Helm helm = new Helm(WORKSPACE);

    @ParameterizedTest
    @CsvSource({"manager, load-balancer", "manager, node-port", "manager, passthrough", "agent, dial-in"})
    void passesLint(String program, String values) {
        CommandResult lint = helm.run(
                "lint",
                "--strict",
                "--namespace=fairlead-system",
                Helm.values(program + "-" + values),
                Helm.chart(program));

        assertThat(lint.orThrow()).contains("0 chart(s) failed");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            manager | --set=replica=3                          | replica
            manager | --set=agentUrl=fairlead.example.com      | agentUrl
            manager | --set=agentService.type=ExternalName     | NodePort
            manager | --set=agentService.nodePort=30443        | Set agentService.type to NodePort
            manager | --set=agentService.loadBalancerClass=a   | Set agentService.type to LoadBalancer
            manager | --set=agentIngress.enabled=true,agentUrl=wss://192.0.2.1 | route by host name
            manager | --set=agentTlsRoute.enabled=true,agentUrl=wss://a.b      | attached to no Gateway
            manager | --set=kubeconfigVolume.secretName=a      | kubeconfigVolume
            manager | --kube-version=1.31.0                    | 1.32
            agent   | --namespace=elsewhere                    | Install with --namespace fairlead-system
            agent   | --set=limits.kinds={Job}                 | kinds
            agent   | --set=limits.namespace={ml}              | namespace
            """)
    void refusesWhatCannotWork(String program, String flag, String hint) {
        CommandResult outcome = helm.template(Helm.chart(program), flag);

        assertThat(outcome.exitCode()).isNotZero();
        assertThat(outcome.err().substring(outcome.err().indexOf("Error:"))).contains(hint);
    }

    @Test
    void theManagerCanBeGivenKubeconfigFilesAndAPlugin() {
        JsonNode pod = Manifest.parse(helm.template(
                                Helm.MANAGER,
                                "--set=kubeconfigVolume.secret.secretName=workers",
                                "--set=initContainers[0].name=copy,initContainers[0].image=example.com/plugin",
                                "--set=extraVolumes[0].name=plugins,extraVolumes[0].emptyDir.sizeLimit=1Gi",
                                "--set=extraVolumeMounts[0].name=plugins,extraVolumeMounts[0].mountPath=/plugins",
                                "--show-only=templates/deployment.yaml")
                        .orThrow())
                .at("/spec/template/spec");

        assertThat(pod.path("volumes"))
                .contains(
                        Manifest.parse("{name: kubeconfigs, secret: {secretName: workers}}"),
                        Manifest.parse("{name: plugins, emptyDir: {sizeLimit: 1Gi}}"));
        assertThat(pod.at("/containers/0/volumeMounts"))
                .contains(
                        Manifest.parse("{name: kubeconfigs, mountPath: /etc/multikueue/kubeconfigs, readOnly: true}"),
                        Manifest.parse("{name: plugins, mountPath: /plugins}"));
        assertThat(pod.path("initContainers"))
                .containsExactly(Manifest.parse("{name: copy, image: example.com/plugin}"));
    }

    @Test
    void aHubWithKueuesCrdsGetsOnlyOurOwn() {
        String crds = helm.template(Helm.MANAGER, "--set=crds.kueue=false", "--show-only=templates/crds.yaml")
                .orThrow();

        assertThat(crds).containsOnlyOnce("kind: CustomResourceDefinition").contains("workerclusters.fairlead.dev");
    }

    /** The images' default tag is the charts' appVersion. */
    @Test
    void theChartsHaveTheVersionOfThePrograms() {
        String version = Pattern.compile("<version>(.*)</version>")
                .matcher(Disk.read(Build.current().file("pom.xml")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);

        assertThat(List.of(Helm.MANAGER, Helm.AGENT))
                .allSatisfy(chart -> assertThat(
                                helm.run("show", "chart", chart).orThrow().lines())
                        .contains("version: " + version, "appVersion: " + version));
    }
}
