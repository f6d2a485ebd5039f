package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.kubernetes.api.model.Quantity;
import org.jspecify.annotations.Nullable;

/** The weight of a queue or a cohort among its siblings. */
@ApiType
public record FairSharing(
        @JsonPropertyDescription("Twice the weight earns twice the share. With 0, every other claimant goes first.")
        @Default("1")
        @Nullable
        Quantity weight) {

    /** How much a ClusterQueue or a Cohort borrows, for its weight. */
    @ApiType
    public record Status(
            @JsonPropertyDescription(
                    "The largest fraction borrowed of any resource, divided by the weight. 0 when nothing is borrowed.")
            long weightedShare) {}
}
