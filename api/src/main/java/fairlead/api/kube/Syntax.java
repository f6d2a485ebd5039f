package fairlead.api.kube;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.regex.Pattern;

/** The forms that Kubernetes requires of names. */
public enum Syntax {
    /** The name of a namespace, for example. */
    DNS_LABEL("(?=.{1,63}$)" + Syntax.LABEL),
    /** The name of most other objects. */
    DNS_SUBDOMAIN("(?=.{1,253}$)" + Syntax.SUBDOMAIN),
    /** The key of a label or a taint, or the name of a resource. */
    QUALIFIED_NAME("((?=[^/]{1,253}/)" + Syntax.SUBDOMAIN + "/)?" + Syntax.NAME),
    LABEL_VALUE("(" + Syntax.NAME + ")?"),
    CONDITION_REASON("[A-Za-z][A-Za-z0-9]{0,127}");

    /** A regular expression for a label's value, and for its key after the prefix. */
    public static final String NAME = "[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";

    private static final String LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
    private static final String SUBDOMAIN = LABEL + "(\\." + LABEL + ")*";

    private final Pattern pattern;

    Syntax(String regex) {
        pattern = Pattern.compile(regex);
    }

    public boolean matches(String text) {
        return pattern.matcher(text).matches();
    }

    /** Empty unless the text is a URL with a host. */
    public static Optional<URI> url(String text) {
        try {
            return Optional.of(new URI(text)).filter(url -> url.getHost() != null);
        } catch (URISyntaxException malformed) {
            return Optional.empty();
        }
    }
}
