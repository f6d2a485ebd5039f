package fairlead.runtime.socket;

import fairlead.api.InvalidInputException;
import fairlead.api.Text;
import fairlead.api.kube.Syntax;
import io.netty.util.NetUtil;
import io.vertx.core.net.ProxyOptions;
import io.vertx.core.net.ProxyType;
import java.math.BigInteger;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Chooses a proxy by the rules of Go's programs, kubectl among them. Java's own rules know no environment variables. */
public final class Proxies {

    private static final Pattern NETWORK = Pattern.compile("(.+)/([0-9]{1,3})");
    private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[^:]*):([0-9]{1,5})");

    private Proxies() {}

    /** The proxy's URL for a server, from HTTPS_PROXY or HTTP_PROXY. Empty if NO_PROXY lists the server, or if it is this machine. */
    public static Optional<String> forServer(URI server, Map<String, String> environment) {
        boolean isPlain = "http".equals(server.getScheme());
        String host = bare(server.getHost().toLowerCase(Locale.ROOT));
        int port = server.getPort() < 0 ? (isPlain ? 80 : 443) : server.getPort();
        boolean isDirect = Stream.concat(
                        Stream.of("127.0.0.0/8", "::1"),
                        variable("NO_PROXY", environment).stream().flatMap(list -> Text.items(list).stream()))
                .anyMatch(entry -> covers(entry.toLowerCase(Locale.ROOT), host, port));
        return isDirect || host.equals("localhost")
                ? Optional.empty()
                : variable(isPlain ? "HTTP_PROXY" : "HTTPS_PROXY", environment);
    }

    /** Reads a proxy's URL. The error does not quote it, since it may hold a password. */
    public static ProxyOptions parse(String text) {
        URI url = Syntax.url(text.contains("://") ? text : "http://" + text).orElseThrow(Proxies::unusable);
        ProxyOptions options = switch (url.getScheme()) {
            case "http" -> new ProxyOptions().setType(ProxyType.HTTP).setPort(80);
            case "https" -> new ProxyOptions().setType(ProxyType.HTTPS).setPort(443);
            case "socks5", "socks5h" ->
                new ProxyOptions().setType(ProxyType.SOCKS5).setPort(1080);
            default -> throw unusable();
        };
        if (url.getUserInfo() != null) {
            String[] login = url.getUserInfo().split(":", 2);
            options.setUsername(login[0]).setPassword(login.length > 1 ? login[1] : "");
        }
        return options.setHost(bare(url.getHost())).setPort(url.getPort() < 0 ? options.getPort() : url.getPort());
    }

    private static InvalidInputException unusable() {
        return new InvalidInputException(
                "The proxy is not usable. Write it as http://HOST:PORT, or with https or socks5.");
    }

    private static Optional<String> variable(String name, Map<String, String> environment) {
        return Stream.of(name, name.toLowerCase(Locale.ROOT))
                .map(spelling -> environment.getOrDefault(spelling, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    /** An entry is "*", a network, or an address or domain with or without a port. A leading dot means subdomains only. */
    private static boolean covers(String entry, String host, int port) {
        Matcher network = NETWORK.matcher(entry);
        if (network.matches()) {
            return isWithin(host, network.group(1), Integer.parseInt(network.group(2)));
        }
        Matcher withPort = WITH_PORT.matcher(entry);
        if (withPort.matches() && Integer.parseInt(withPort.group(2)) != port) {
            return false;
        }
        String name = bare(withPort.matches() ? withPort.group(1) : entry).replaceFirst("^\\*\\.", ".");
        if (NetUtil.createByteArrayFromIpAddressString(host) != null) {
            return name.equals("*") || isWithin(host, name, Integer.MAX_VALUE);
        }
        return name.equals("*") || (name.startsWith(".") ? host.endsWith(name) : ("." + host).endsWith("." + name));
    }

    /** False unless both are literal addresses of one family. No name is looked up. */
    private static boolean isWithin(String host, String network, int prefixBits) {
        byte[] address = NetUtil.createByteArrayFromIpAddressString(host);
        byte[] base = NetUtil.createByteArrayFromIpAddressString(network);
        return address != null
                && base != null
                && address.length == base.length
                && new BigInteger(1, address).xor(new BigInteger(1, base)).bitLength()
                        <= Math.max(0, address.length * Byte.SIZE - prefixBits);
    }

    private static String bare(String host) {
        return host.replaceAll("[\\[\\]]", "");
    }
}
