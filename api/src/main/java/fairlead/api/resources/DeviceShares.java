package fairlead.api.resources;

import java.util.List;
import java.util.function.Predicate;

/**
 * Some schedulers divide a device by resources that no node lists, as HAMi divides {@code nvidia.com/gpu} by
 * {@code nvidia.com/gpumem}. Only such a scheduler can count those, so a fit goes by the device alone.
 */
public final class DeviceShares {
    private DeviceShares() {}

    /** The requested resources that are not listed, although another of the same vendor is requested and listed. */
    public static List<String> in(Resources requests, Predicate<String> isListed) {
        List<String> extended =
                requests.names().stream().filter(name -> name.contains("/")).toList();
        return extended.size() < 2
                ? List.of()
                : extended.stream()
                        .filter(name -> !isListed.test(name)
                                && extended.stream()
                                        .anyMatch(other ->
                                                vendorOf(other).equals(vendorOf(name)) && isListed.test(other)))
                        .toList();
    }

    private static String vendorOf(String resource) {
        return resource.substring(0, resource.indexOf('/'));
    }
}
