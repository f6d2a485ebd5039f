package fairlead.sandbox.operators;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the real operator of one kind would make of an object. It only decides; {@link Operators} writes. */
interface Operator {
    /** Children that are missing are created, and those not listed are deleted. None is ever updated. */
    record Plan(List<ObjectNode> children, JsonNode status) {}

    SimulatedKind kind();

    /** False for an object that names another controller, if this operator looks at that. */
    boolean manages(JsonNode object);

    Plan plan(ObservedObject object);
}
