package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.LabelSelector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The quota of a ClusterQueue and its rules of admission. */
@ApiType
@ValidationRule(
        value = "!has(self.cohortName) && has(self.resourceGroups) ? self.resourceGroups.all(rg,"
                + " rg.flavors.all(f, f.resources.all(r, !has(r.borrowingLimit)))) : true",
        message = "a queue outside a cohort has nobody to borrow from; set cohortName or remove borrowingLimit")
public record ClusterQueueSpec(
        @JsonPropertyDescription("The cohort in which this queue lends and borrows quota.")
        @Nullable
        @ApiType.ObjectName
        String cohortName,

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
        AdmissionScope admissionScope,

        @JsonPropertyDescription("Lets a workload try for several flavors at once.") @Nullable
        ConcurrentAdmissionPolicy concurrentAdmissionPolicy) {

    public enum QueueingStrategy {
        @JsonProperty("StrictFIFO")
        STRICT_FIFO,
        @JsonProperty("BestEffortFIFO")
        BEST_EFFORT_FIFO
    }

    @ApiType
    public record AdmissionChecksStrategy(
            @JsonPropertyDescription("The checks, each with the flavors it applies to.")
            @Required
            @ApiType.KeyedBy("name")
            @Size(min = 1, max = 64)
            List<AdmissionCheckRule> admissionChecks) {}

    @ApiType
    public record AdmissionCheckRule(
            @JsonPropertyDescription("The AdmissionCheck.") @Size(min = 1, max = 316)
            String name,

            @JsonPropertyDescription(
                    "The check applies to workloads given one of these flavors, or to all if none is listed.")
            @ApiType.Unique
            @Size(max = 64)
            List<@ApiType.ObjectName String> onFlavors) {}

    @ApiType
    @ValidationRule(
            value = "!has(self.preference) || (self.whenCanBorrow == 'TryNextFlavor'"
                    + " && self.whenCanPreempt == 'TryNextFlavor')",
            message = "preference has no effect unless whenCanBorrow and whenCanPreempt are both TryNextFlavor;"
                    + " set them so, or remove it")
    public record FlavorFungibility(
            @JsonPropertyDescription(
                    "For a flavor that fits by borrowing: MayStopSearch takes it, TryNextFlavor looks further first.")
            @Default("MayStopSearch")
            @Nullable
            FlavorSearch whenCanBorrow,

            @JsonPropertyDescription(
                    "For a flavor that fits by preempting: MayStopSearch takes it, TryNextFlavor looks further first.")
            @Default("TryNextFlavor")
            @Nullable
            FlavorSearch whenCanPreempt,

            @JsonPropertyDescription("Decides between borrowing and preempting when no flavor fits without either.")
            @Nullable
            FlavorPreference preference) {}

    @ApiType
    public enum FlavorSearch {
        MAY_STOP_SEARCH,
        TRY_NEXT_FLAVOR
    }

    @ApiType
    public enum FlavorPreference {
        BORROWING_OVER_PREEMPTION,
        PREEMPTION_OVER_BORROWING
    }

    @ApiType
    @ValidationRule(
            value = "!(self.reclaimWithinCohort == 'Never' && has(self.borrowWithinCohort)"
                    + " && self.borrowWithinCohort.policy != 'Never')",
            message = "borrowWithinCohort needs reclaiming; set reclaimWithinCohort to LowerPriority or Any")
    public record Preemption(
            @JsonPropertyDescription(
                    "Which workloads of queues that borrow may be evicted to get this queue's own quota back.")
            @Default("Never")
            @Nullable
            ReclaimPolicy reclaimWithinCohort,

            @JsonPropertyDescription("Whether a workload that has to borrow may evict in other queues.")
            @Default("{}")
            @Nullable
            BorrowWithinCohort borrowWithinCohort,

            @JsonPropertyDescription("Which workloads of this same queue may be evicted.") @Default("Never") @Nullable
            WithinQueuePolicy withinClusterQueue) {}

    @ApiType
    public record BorrowWithinCohort(
            @JsonPropertyDescription(
                    "LowerPriority lets a borrowing workload evict those of lower priority in other queues.")
            @Default("Never")
            @Nullable
            BorrowPolicy policy,

            @JsonPropertyDescription("Workloads above this priority are safe from borrowers.") @Nullable
            Integer maxPriorityThreshold) {}

    @ApiType
    public enum ReclaimPolicy {
        NEVER,
        LOWER_PRIORITY,
        ANY
    }

    @ApiType
    public enum BorrowPolicy {
        NEVER,
        LOWER_PRIORITY
    }

    @ApiType
    public enum WithinQueuePolicy {
        NEVER,
        LOWER_PRIORITY,
        LOWER_OR_NEWER_EQUAL_PRIORITY
    }

    @ApiType
    public record AdmissionScope(
            @JsonPropertyDescription(
                    "UsageBasedAdmissionFairSharing favours the LocalQueues that have used least of late.")
            AdmissionMode admissionMode) {}

    @ApiType
    public enum AdmissionMode {
        USAGE_BASED_ADMISSION_FAIR_SHARING,
        NO_ADMISSION_FAIR_SHARING
    }

    @ApiType
    public record ConcurrentAdmissionPolicy(
            @JsonPropertyDescription("Whether a running workload moves when a better flavor frees up.")
            Migration migration) {}

    @ApiType
    public record Migration(
            @JsonPropertyDescription("TryPreferredFlavors moves it to a flavor listed earlier;"
                    + " RetainFirstAdmission leaves it where it is.")
            @Size(max = 253)
            MigrationMode mode,

            @JsonPropertyDescription("Limits on where it moves.") @Nullable
            MigrationConstraints constraints) {}

    @ApiType
    public enum MigrationMode {
        TRY_PREFERRED_FLAVORS,
        RETAIN_FIRST_ADMISSION
    }

    @ApiType
    public record MigrationConstraints(
            @JsonPropertyDescription("It moves only to this flavor or to one listed before it.")
            @Nullable
            @ApiType.ObjectName
            String lastAcceptableFlavorName) {}

    /** Whether a queue is paused, and what then becomes of its admitted workloads. */
    @ApiType
    public enum StopPolicy {
        NONE,
        HOLD,
        HOLD_AND_DRAIN
    }
}
