package fairlead.api.kueue.v1beta1;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.queue.LocalQueueStatus.FairSharingUsage;
import fairlead.api.kueue.schema.ApiType;
import org.jspecify.annotations.Nullable;

/** Has the same fair sharing status as a LocalQueue. */
@ApiType
public record CohortStatus(
        @JsonPropertyDescription("The share that fair sharing ranks this cohort by.") @Nullable
        FairSharingUsage fairSharing) {}
