package fairlead.sandbox.programs;

import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A release of Kubernetes, etcd, Helm or Prometheus. */
public record Release(int major, int minor, int patch) {
    public static final Release KUBERNETES = new Release(1, 34, 3);

    /** For a worker that lags behind its hub. */
    public static final Release OLDER_KUBERNETES = new Release(1, 30, 3);

    static final Release ETCD = new Release(3, 4, 16);

    static final Release HELM = new Release(4, 2, 0);

    static final Release PROMETHEUS = new Release(2, 34, 0);

    static final Comparator<Release> BY_MINOR =
            Comparator.comparingInt(Release::major).thenComparingInt(Release::minor);

    private static final Pattern NUMBER = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\.(\\d{1,4})");

    /** The first release that a text names. */
    static Optional<Release> firstIn(String text) {
        Matcher number = NUMBER.matcher(text);
        return number.find()
                ? Optional.of(new Release(
                        Integer.parseInt(number.group(1)),
                        Integer.parseInt(number.group(2)),
                        Integer.parseInt(number.group(3))))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return major + "." + minor + "." + patch;
    }
}
