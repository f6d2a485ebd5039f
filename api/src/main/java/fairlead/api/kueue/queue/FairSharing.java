package fairlead.api.kueue.queue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.generator.annotation.Default;
import io.fabric8.kubernetes.api.model.Quantity;
import org.jspecify.annotations.Nullable;

/** The weight of a queue or a cohort among its siblings. */
@ApiType
public record FairSharing(
        @JsonPropertyDescription("Twice the weight earns twice the share. With 0, every other claimant goes first.")
        @Default("1")
        @Nullable
        Quantity weight) {}
