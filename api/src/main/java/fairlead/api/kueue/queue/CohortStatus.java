package fairlead.api.kueue.queue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.schema.ApiType;
import org.jspecify.annotations.Nullable;

/** How much a cohort borrows. */
@ApiType
public record CohortStatus(
        @JsonPropertyDescription("The share that fair sharing ranks this cohort by.") @Nullable
        FairSharingStatus fairSharing) {}
