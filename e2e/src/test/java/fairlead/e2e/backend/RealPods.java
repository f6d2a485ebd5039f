package fairlead.e2e.backend;

import fairlead.sandbox.kubelet.PodScript;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.DownwardAPIVolumeFile;
import io.fabric8.kubernetes.api.model.DownwardAPIVolumeFileBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;

/**
 * Gives a pod a command that follows its {@link PodScript} annotations under a real kubelet, as the simulated kubelet
 * does.
 */
public final class RealPods {
    /** The placeholder image of tests that need no particular image. */
    private static final String PLACEHOLDER = "busybox";

    /** The kubelet rewrites the files whenever the annotations change. */
    private static final String SCRIPT = """
            clock() { read -r uptime rest </proc/uptime; now=${uptime%.*}${uptime#*.}0; }
            has_passed() {
              read -r duration <"/script/$1"
              case ${duration:=$2} in
                forever) return 1 ;;
                *ms) millis=${duration%ms} ;;
                *s) millis=$((${duration%s} * 1000)) ;;
                *m) millis=$((${duration%m} * 60000)) ;;
                *h) millis=$((${duration%h} * 3600000)) ;;
              esac
              clock
              [ $((now - start)) -ge "$millis" ]
            }
            trap 'clock; start=$now; until has_passed stops-after 0s; do sleep 0.5; done; exit 143' TERM
            clock
            start=$now
            until has_passed run-for 3s; do sleep 0.5; done
            read -r code </script/exit-code
            exit "${code:-0}"
            """;

    private RealPods() {}

    /** A container that has a command keeps it. */
    public static PodSpec of(PodSpec simulated, String image) {
        return simulated
                .edit()
                .withContainers(simulated.getContainers().stream()
                        .map(container -> real(container, image))
                        .toList())
                .addNewVolume()
                .withName("script")
                .withNewDownwardAPI()
                .addToItems(file(PodScript.RUN_FOR), file(PodScript.EXIT_CODE), file(PodScript.STOPS_AFTER))
                .endDownwardAPI()
                .endVolume()
                .build();
    }

    private static Container real(Container simulated, String image) {
        var builder = simulated
                .edit()
                .withImage(simulated.getImage().equals(PLACEHOLDER) ? image : simulated.getImage())
                .withImagePullPolicy("IfNotPresent")
                .addNewVolumeMount()
                .withName("script")
                .withMountPath("/script")
                .endVolumeMount();
        if (simulated.getCommand().isEmpty()) {
            builder.withCommand("sh", "-c", SCRIPT);
        }
        Container container = builder.build();
        // The CPU limit becomes a request, since so low a limit would starve even a shell.
        Quantity cpu = container.getResources().getLimits().remove("cpu");
        if (cpu != null) {
            container.getResources().getRequests().put("cpu", cpu);
        }
        return container;
    }

    private static DownwardAPIVolumeFile file(String annotation) {
        return new DownwardAPIVolumeFileBuilder()
                .withPath(annotation.substring(annotation.indexOf('/') + 1))
                .withNewFieldRef("v1", "metadata.annotations['%s']".formatted(annotation))
                .build();
    }
}
