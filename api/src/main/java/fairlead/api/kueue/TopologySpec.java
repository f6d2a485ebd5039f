package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;

/** The levels of a data centre, widest first. */
@ApiType
public record TopologySpec(
        @JsonPropertyDescription(
                "The levels from widest to narrowest, such as block, rack and node. Cannot be changed.")
        @Required
        @Size(min = 1, max = 16)
        @ValidationRule(value = "self == oldSelf", message = "cannot be changed; delete the object and create it again")
        @ValidationRule(
                value = "size(self.filter(i, size(self.filter(j, j == i)) > 1)) == 0",
                message = "a level is listed twice; list each once")
        @ValidationRule(
                value = "size(self.filter(i, i.nodeLabel == 'kubernetes.io/hostname')) == 0"
                        + " || self[size(self) - 1].nodeLabel == 'kubernetes.io/hostname'",
                message = "nothing is narrower than a node; list kubernetes.io/hostname last")
        List<Level> levels) {

    @ApiType
    public record Level(
            @JsonPropertyDescription("The node label whose value names a node's domain at this level.")
            @Size(min = 1, max = 316)
            @Pattern(
                    "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$")
            String nodeLabel) {}
}
