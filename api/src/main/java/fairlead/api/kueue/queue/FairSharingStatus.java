package fairlead.api.kueue.queue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.generator.annotation.Required;

/** How much a ClusterQueue or a Cohort borrows, for its weight. */
@ApiType
public record FairSharingStatus(
        @JsonPropertyDescription(
                "The largest fraction borrowed of any resource, divided by the weight. 0 when nothing is borrowed.")
        @Required
        long weightedShare) {}
