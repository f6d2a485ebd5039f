package fairlead.cli.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may see what the caller's credentials can read. */
final class AccessControl {
    private static final Pattern HOST = Pattern.compile("(\\[[0-9a-fA-F:.]+]|[\\w.-]+)(?::[0-9]{1,5})?");
    private static final Pattern IP_ADDRESS = Pattern.compile("\\[.*]|[0-9]{1,3}(?:\\.[0-9]{1,3}){3}");

    private final String ownName;
    private final String token;

    AccessControl(String ownName) {
        byte[] secret = new byte[16];
        new SecureRandom().nextBytes(secret);
        this.ownName = ownName;
        this.token = HexFormat.of().formatHex(secret);
    }

    String token() {
        return token;
    }

    /**
     * A site that points its own name at this machine (DNS rebinding) still sends that name. Such a site can own neither an IP
     * address nor localhost. Any port will do, so that a tunnel works.
     */
    boolean knowsHost(@Nullable String header) {
        Matcher host = HOST.matcher(header == null ? "" : header);
        return host.matches()
                && (host.group(1).equalsIgnoreCase("localhost")
                        || host.group(1).equalsIgnoreCase(ownName)
                        || IP_ADDRESS.matcher(host.group(1)).matches());
    }

    /** Not a cookie: a browser would send that to every port of this machine, other users' servers included. */
    boolean admits(@Nullable String authorization) {
        return authorization != null
                && MessageDigest.isEqual(authorization.getBytes(UTF_8), ("Bearer " + token).getBytes(UTF_8));
    }
}
