package fairlead.api.kueue.workload;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.ApiType;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One admission check's answer for one workload. */
@ApiType
public record AdmissionCheckState(
        @JsonPropertyDescription("The AdmissionCheck.") @Size(min = 1, max = 316)
        String name,

        @JsonPropertyDescription(
                "Ready lets the workload start, Retry sends it back to the queue, Rejected deactivates it.")
        State state,

        @JsonPropertyDescription("When state last changed.") @ApiType.Timestamp
        String lastTransitionTime,

        @JsonPropertyDescription("Why the check is in this state. May be empty.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Size(max = 32768)
        String message,

        @JsonPropertyDescription("After Retry, how long to wait before the workload is queued again.") @Min(0) @Nullable
        Integer requeueAfterSeconds,

        @JsonPropertyDescription("How often the check has answered Retry.") @Min(0) @Nullable
        Integer retryCount,

        @JsonPropertyDescription("What the check wants added to the pods before they start.") @Size(max = 18)
        List<PodSetUpdate> podSetUpdates) {

    @ApiType
    public enum State {
        PENDING,
        READY,
        RETRY,
        REJECTED
    }

    @ApiType
    public record PodSetUpdate(
            @JsonPropertyDescription("The pod set.") @ApiType.DnsLabel
            String name,

            @JsonPropertyDescription("Labels to add to its pods.")
            Map<String, String> labels,

            @JsonPropertyDescription("Annotations to add to its pods.")
            Map<String, String> annotations,

            @JsonPropertyDescription("Entries to add to the node selector of its pods.")
            Map<String, String> nodeSelector,

            @JsonPropertyDescription("Tolerations to add to its pods.") @Size(max = 8)
            List<Toleration> tolerations) {}
}
