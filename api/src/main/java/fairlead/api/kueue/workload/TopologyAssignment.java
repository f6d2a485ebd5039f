package fairlead.api.kueue.workload;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.ApiType;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How many pods go to each topology domain, stored by column so that thousands of nodes fit in one object. */
@ApiType
@ValidationRule(
        value = "self.slices.all(x, size(x.valuesPerLevel) == size(self.levels))",
        message = "valuesPerLevel needs one entry for each of levels")
public record TopologyAssignment(
        @JsonPropertyDescription("The node labels that identify a domain, widest first.")
        @Required
        @Size(min = 1, max = 16)
        List<@Size(max = 317) String> levels,

        @JsonPropertyDescription("The domains, in batches. The assignment is all of them together.")
        @Required
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Size(max = 1000)
        List<Slice> slices) {

    @ApiType
    @ValidationRule(
            value = "!has(self.podCounts.individual) || size(self.podCounts.individual) == self.domainCount",
            message = "podCounts.individual needs one entry for each of domainCount")
    @ValidationRule(
            value = "self.valuesPerLevel.all(x, !has(x.individual) || size(x.individual.roots) == self.domainCount)",
            message = "individual.roots needs one entry for each of domainCount")
    public record Slice(
            @JsonPropertyDescription("How many domains this slice has.") @Min(1)
            int domainCount,

            @JsonPropertyDescription("For each level, the label values of the domains.")
            @Required
            @Size(min = 1, max = 16)
            List<LevelValues> valuesPerLevel,

            @JsonPropertyDescription("How many pods go to each domain.")
            PodCounts podCounts) {}

    @ApiType
    @ValidationRule(
            value = "has(self.universal) != has(self.individual)",
            message = "set either universal or individual, and not both")
    public record LevelValues(
            @JsonPropertyDescription("The value, if all domains have the same.")
            @JsonInclude(JsonInclude.Include.NON_NULL)
            @Size(max = 63)
            @Nullable
            String universal,

            @JsonPropertyDescription("The values, if they differ.") @Nullable
            IndividualValues individual) {}

    @ApiType
    public record IndividualValues(
            @JsonPropertyDescription("Goes before every root.") @Size(max = 63) @Nullable
            String prefix,

            @JsonPropertyDescription("Goes after every root.") @Size(max = 63) @Nullable
            String suffix,

            @JsonPropertyDescription("Each domain's value, less prefix and suffix.")
            @Required
            @Size(min = 1, max = 100000)
            List<@Size(max = 63) String> roots) {}

    @ApiType
    @ValidationRule(
            value = "has(self.universal) != has(self.individual)",
            message = "set either universal or individual, and not both")
    public record PodCounts(
            @JsonPropertyDescription("The count, if all domains have the same.") @Min(1) @Nullable
            Integer universal,

            @JsonPropertyDescription("Each domain's count, if they differ.") @Size(min = 1, max = 100000)
            List<@Min(1) Integer> individual) {}
}
