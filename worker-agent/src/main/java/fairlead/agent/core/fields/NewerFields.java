package fairlead.agent.core.fields;

import fairlead.api.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * Finds the fields of a Job's spec that a worker may drop silently: every field that is not stable in all supported
 * releases. The stable fields are the ones listed here, so a field of a future release is found too.
 */
final class NewerFields {
    /**
     * One use of such a field.
     *
     * @param name is the same wherever the field is used, as in {@code containers.resizePolicy}
     * @param path is its JSON pointer within the Job's spec
     */
    record Use(String name, String path, JsonNode value) {
        /**
         * A server that lacks a field leaves it out or restores its default. Nested values may be normalized, so they
         * only have to exist.
         */
        boolean isKeptIn(JsonNode jobSpec) {
            JsonNode stored = jobSpec.at(path);
            return value.isContainer() ? !stored.isMissingNode() : value.equals(stored);
        }
    }

    /**
     * The fields that were stable in Kubernetes 1.30, by the name of their parent field. A parent that is not listed
     * has gained no field since.
     */
    private static final Map<String, Set<String>> STABLE = parse("""
            job: activeDeadlineSeconds backoffLimit completionMode completions manualSelector parallelism selector
              suspend template ttlSecondsAfterFinished;
            pod: activeDeadlineSeconds affinity automountServiceAccountToken containers dnsConfig dnsPolicy
              enableServiceLinks hostAliases hostIPC hostNetwork hostPID hostname imagePullSecrets initContainers
              nodeName nodeSelector os overhead preemptionPolicy priority priorityClassName readinessGates restartPolicy
              runtimeClassName schedulerName schedulingGates securityContext serviceAccount serviceAccountName
              setHostnameAsFQDN shareProcessNamespace subdomain terminationGracePeriodSeconds tolerations
              topologySpreadConstraints volumes;
            containers initContainers: args command env envFrom image imagePullPolicy lifecycle livenessProbe name ports
              readinessProbe resources securityContext startupProbe stdin stdinOnce terminationMessagePath
              terminationMessagePolicy tty volumeDevices volumeMounts workingDir;
            securityContext: allowPrivilegeEscalation capabilities fsGroup fsGroupChangePolicy privileged
              readOnlyRootFilesystem runAsGroup runAsNonRoot runAsUser seLinuxOptions seccompProfile supplementalGroups
              sysctls windowsOptions;
            resources: limits requests;
            valueFrom: configMapKeyRef fieldRef resourceFieldRef secretKeyRef;
            lifecycle: postStart preStop;
            postStart preStop: exec httpGet tcpSocket;
            volumeMounts: mountPath mountPropagation name readOnly subPath subPathExpr;
            volumes: awsElasticBlockStore azureDisk azureFile cephfs cinder configMap csi downwardAPI emptyDir ephemeral
              fc flexVolume flocker gcePersistentDisk gitRepo glusterfs hostPath iscsi name nfs persistentVolumeClaim
              photonPersistentDisk portworxVolume projected quobyte rbd scaleIO secret storageos vsphereVolume;
            emptyDir: medium sizeLimit;
            sources: configMap downwardAPI secret serviceAccountToken;
            tolerations: effect key operator tolerationSeconds value;
            topologySpreadConstraints: labelSelector maxSkew minDomains topologyKey whenUnsatisfiable;
            podAffinityTerm requiredDuringSchedulingIgnoredDuringExecution: labelSelector namespaceSelector namespaces
              nodeSelectorTerms topologyKey""");

    /** An older server assumes these values, so dropping them is harmless. The hub sets the first on every Job. */
    private static final Set<String> DEFAULTS = Set.of(
            "job.podReplacementPolicy=TerminatingOrFailed", "pod.hostUsers=true", "securityContext.procMount=Default");

    private NewerFields() {}

    static List<Use> in(JsonNode jobSpec) {
        List<Use> uses = new ArrayList<>();
        collect(jobSpec, "job", "", uses);
        return uses;
    }

    private static void collect(JsonNode node, String parent, String path, List<Use> uses) {
        for (int i = 0; node.isArray() && i < node.size(); i++) {
            collect(node.path(i), parent, path + "/" + i, uses);
        }
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            JsonNode value = field.getValue();
            String at = path + "/" + field.getKey();
            if (!STABLE.containsKey(parent) || STABLE.get(parent).contains(field.getKey())) {
                collect(value, at.equals("/template/spec") ? "pod" : field.getKey(), at, uses);
                continue;
            }
            String name = parent + "." + field.getKey();
            boolean hasNoEffect = value.isContainer()
                    ? value.isEmpty()
                    : Json.text(value).isEmpty() || DEFAULTS.contains(name + "=" + Json.text(value));
            if (!hasNoEffect) {
                uses.add(new Use(name, at, value));
            }
        }
    }

    private static Map<String, Set<String>> parse(String table) {
        Map<String, Set<String>> fields = new TreeMap<>();
        for (String row : table.split(";", -1)) {
            String[] sides = row.split(":", 2);
            words(sides[0]).forEach(parent -> fields.put(parent, words(sides[1])));
        }
        return fields;
    }

    private static Set<String> words(String text) {
        return Set.of(text.strip().split("\\s+", -1));
    }
}
