package fairlead.runtime.socket;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.net.ProxyOptions;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxiesTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            https://hub.example.com       | ''                     | true
            wss://hub.example.com         | other.com              | true
            https://hub.example.com       | *                      | false
            https://HUB.example.com       | a.org, Example.COM     | false
            https://example.com           | example.com            | false
            https://notexample.com        | example.com            | true
            https://example.com           | .example.com           | true
            https://hub.example.com       | .example.com           | false
            https://hub.example.com       | *.example.com          | false
            https://hub.example.com       | example.com:443        | false
            https://hub.example.com:6443  | example.com:443        | true
            https://10.1.2.3:6443         | 10.0.0.0/8             | false
            https://11.1.2.3:6443         | 10.0.0.0/8             | true
            https://10.1.2.3:6443         | 10.1.2.3               | false
            https://10.1.2.3:6443         | 10.1.2.3:443           | true
            https://10.1.2.3              | 2.3                    | true
            https://[fd00::1]:6443        | fd00::/8               | false
            https://[fd00::1]:6443        | [fd00:0::1]:6443       | false
            https://[fd00::1]:6443        | 10.0.0.0/8, fd00::2    | true
            https://localhost:6443        | ''                     | false
            https://127.0.0.2:6443        | ''                     | false
            https://[::1]:6443            | ''                     | false
            """)
    void noProxyIsReadAsKubectlReadsIt(String server, String noProxy, boolean isProxied) {
        var environment = Map.of("HTTPS_PROXY", "proxy:3128", "NO_PROXY", noProxy);

        assertThat(Proxies.forServer(URI.create(server), environment).isPresent())
                .isEqualTo(isProxied);
    }

    @Test
    void eachSchemeHasItsVariableAndUpperCaseGoesFirst() {
        var environment = Map.of("HTTPS_PROXY", "upper", "https_proxy", "lower", "http_proxy", "plain");

        assertThat(Proxies.forServer(URI.create("https://hub"), environment)).contains("upper");
        assertThat(Proxies.forServer(URI.create("http://hub"), environment)).contains("plain");
        assertThat(Proxies.forServer(URI.create("https://hub"), Map.of("HTTP_PROXY", "plain")))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "proxy:3128, HTTP proxy 3128 null",
        "http://proxy, HTTP proxy 80 null",
        "https://ada:a%3Ab@proxy/, HTTPS proxy 443 a:b",
        "socks5://[::1], SOCKS5 ::1 1080 null"
    })
    void aProxyNeedsOnlyItsHost(String url, String expected) {
        ProxyOptions proxy = Proxies.parse(url);

        assertThat("%s %s %d %s".formatted(proxy.getType(), proxy.getHost(), proxy.getPort(), proxy.getPassword()))
                .isEqualTo(expected);
    }
}
