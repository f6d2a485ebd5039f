package fairlead.api.kueue.v1beta1;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.Json;
import fairlead.api.kueue.queue.ClusterQueueSpec.AdmissionChecksStrategy;
import fairlead.api.kueue.queue.ClusterQueueSpec.AdmissionScope;
import fairlead.api.kueue.queue.ClusterQueueSpec.FlavorPreference;
import fairlead.api.kueue.queue.ClusterQueueSpec.Preemption;
import fairlead.api.kueue.queue.ClusterQueueSpec.QueueingStrategy;
import fairlead.api.kueue.queue.FairSharing;
import fairlead.api.kueue.queue.ResourceGroup;
import fairlead.api.kueue.queue.StopPolicy;
import fairlead.api.kueue.schema.ApiType;
import fairlead.api.kueue.schema.ObjectName;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.LabelSelector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says cohort for cohortName, and has a plain list of checks and older words for MayStopSearch. */
@ApiType
@ValidationRule(
        value = "!has(self.cohort) && has(self.resourceGroups) ? self.resourceGroups.all(rg,"
                + " rg.flavors.all(f, f.resources.all(r, !has(r.borrowingLimit)))) : true",
        message = "a queue outside a cohort has nobody to borrow from; set cohort or remove borrowingLimit")
public record ClusterQueueSpec(
        @JsonPropertyDescription("The cohort in which this queue lends and borrows quota.") @Nullable @ObjectName
        String cohort,

        @JsonPropertyDescription(
                "Checks that apply to every flavor. Stored as admissionChecksStrategy, which it replaces.")
        List<@Size(max = 316) String> admissionChecks,

        @JsonPropertyDescription("The checks that a workload must pass once it holds quota.") @Nullable
        AdmissionChecksStrategy admissionChecksStrategy,

        @JsonPropertyDescription(
                "Whether to settle for a flavor that needs borrowing or preemption, or to look at the next.")
        @Default("{}")
        @Nullable
        FlavorFungibility flavorFungibility,

        @JsonPropertyDescription(
                "The namespaces whose workloads may use this queue. {} allows all; without a selector none may.")
        @Nullable
        LabelSelector namespaceSelector,

        @JsonPropertyDescription("Which admitted workloads a waiting one may evict to get quota.")
        @Default("{}")
        @Nullable
        Preemption preemption,

        @JsonPropertyDescription("Workloads go by priority, then age. Under StrictFIFO one that cannot start"
                + " blocks those behind it; under BestEffortFIFO they may pass it.")
        @Default("BestEffortFIFO")
        @Nullable
        QueueingStrategy queueingStrategy,

        @JsonPropertyDescription("The quota of this queue. A resource or a flavor appears in one group at most.")
        @Size(max = 16)
        List<ResourceGroup> resourceGroups,

        @JsonPropertyDescription(
                "Hold admits nothing new, HoldAndDrain also evicts what runs, None lets the queue work.")
        @Default("None")
        @Nullable
        StopPolicy stopPolicy,

        @JsonPropertyDescription("This queue's claim on the spare quota of its cohort.") @Nullable
        FairSharing fairSharing,

        @JsonPropertyDescription("How the LocalQueues that feed this queue take turns.") @Nullable
        AdmissionScope admissionScope) {

    public ClusterQueueSpec {
        admissionChecks = Json.orEmpty(admissionChecks);
        resourceGroups = Json.orEmpty(resourceGroups);
    }

    @ApiType
    @ValidationRule(
            value = "!has(self.preference) || (self.whenCanBorrow == 'TryNextFlavor'"
                    + " && self.whenCanPreempt == 'TryNextFlavor')",
            message = "preference has no effect unless whenCanBorrow and whenCanPreempt are both TryNextFlavor;"
                    + " set them so, or remove it")
    public record FlavorFungibility(
            @JsonPropertyDescription("For a flavor that fits by borrowing: MayStopSearch takes it, TryNextFlavor"
                    + " looks further first. Borrow means MayStopSearch.")
            @Default("MayStopSearch")
            @Nullable
            WhenCanBorrow whenCanBorrow,

            @JsonPropertyDescription("For a flavor that fits by preempting: MayStopSearch takes it, TryNextFlavor"
                    + " looks further first. Preempt means MayStopSearch.")
            @Default("TryNextFlavor")
            @Nullable
            WhenCanPreempt whenCanPreempt,

            @JsonPropertyDescription("Decides between borrowing and preempting when no flavor fits without either.")
            @Nullable
            FlavorPreference preference) {}

    public enum WhenCanBorrow {
        @JsonProperty("MayStopSearch")
        MAY_STOP_SEARCH,
        @JsonProperty("TryNextFlavor")
        TRY_NEXT_FLAVOR,
        @JsonProperty("Borrow")
        BORROW
    }

    public enum WhenCanPreempt {
        @JsonProperty("MayStopSearch")
        MAY_STOP_SEARCH,
        @JsonProperty("TryNextFlavor")
        TRY_NEXT_FLAVOR,
        @JsonProperty("Preempt")
        PREEMPT
    }
}
