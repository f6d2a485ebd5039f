package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cohort's place in the tree, and the quota that it adds. */
@ApiType
public record CohortSpec(
        @JsonPropertyDescription("The cohort above this one. A root has none.") @Nullable @ApiType.ObjectName
        String parentName,

        @JsonPropertyDescription(
                "Quota that the members share on top of their own. Limits here apply to the whole subtree.")
        @Size(max = 16)
        List<ResourceGroup> resourceGroups,

        @JsonPropertyDescription("This cohort's claim on the spare quota of its parent.") @Nullable
        FairSharing fairSharing) {}
