package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** How much a cohort borrows. */
@ApiType
public record CohortStatus(
        @JsonPropertyDescription("The share that fair sharing ranks this cohort by.")
        FairSharing.@Nullable Status fairSharing) {}
