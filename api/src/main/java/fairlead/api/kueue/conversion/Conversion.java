package fairlead.api.kueue.conversion;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kueue.Kueue;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/**
 * Converts Kueue's kinds between v1beta1 and v1beta2. As in Kueue, a field that the other version lacks is dropped.
 *
 * <p>Any field may be absent, required ones too: server-side apply converts objects that it has taken apart.
 */
public final class Conversion {
    private static final String OLD = Kueue.GROUP + "/" + Kueue.V1BETA1;

    private Conversion() {}

    /**
     * Returns a copy of the object in the desired version.
     *
     * @throws InvalidInputException if the kind or a version is unknown, or the object contradicts itself
     */
    public static ObjectNode convert(ObjectNode object, String desiredApiVersion) {
        try {
            String apiVersion = served(Json.text(object.path("apiVersion")));
            List<Difference> differences = Difference.allOf(Json.text(object.path("kind")));
            ObjectNode copy = object.deepCopy().put("apiVersion", served(desiredApiVersion));
            if (!apiVersion.equals(desiredApiVersion)) {
                differences.forEach(each -> (apiVersion.equals(OLD) ? each.upgrade() : each.downgrade()).accept(copy));
            }
            return copy;
        } catch (InvalidInputException cause) {
            throw new InvalidInputException("%s %s cannot be converted: %s"
                    .formatted(Json.text(object.path("kind")), ObjectKey.of(object), cause.getMessage()));
        }
    }

    private static String served(String apiVersion) {
        if (!apiVersion.equals(OLD) && !apiVersion.equals(Kueue.API_VERSION)) {
            throw new InvalidInputException(
                    "version \"%s\" is not served. Use %s or %s.".formatted(apiVersion, Kueue.API_VERSION, OLD));
        }
        return apiVersion;
    }
}
