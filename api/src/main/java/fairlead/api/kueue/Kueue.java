package fairlead.api.kueue;

/** The API group that Kueue's kinds live in, and its versions. */
public final class Kueue {
    public static final String GROUP = "kueue.x-k8s.io";
    public static final String V1BETA1 = "v1beta1";
    public static final String V1BETA2 = "v1beta2";

    /** The {@code apiVersion} that is stored, and the only one that Fairlead reads and writes. */
    public static final String API_VERSION = GROUP + "/" + V1BETA2;

    private Kueue() {}
}
