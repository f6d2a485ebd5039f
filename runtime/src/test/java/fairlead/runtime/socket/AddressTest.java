package fairlead.runtime.socket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import fairlead.runtime.kube.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest extends Loopback {
    @ParameterizedTest
    @CsvSource({
        "127.0.0.1:8081, 127.0.0.1, 8081",
        "localhost:1, localhost, 1",
        ":65535, 0.0.0.0, 65535",
        "[::1]:8081, ::1, 8081"
    })
    void readsAndPrintsEachForm(String text, String host, int port) {
        var address = new Address(host, port);

        assertThat(Address.parse(text)).isEqualTo(address);
        assertThat(Address.parse(address.toString())).isEqualTo(address);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "8081",
                "localhost",
                "localhost:",
                ":0",
                ":65536",
                ":99999999999",
                ":-1",
                ":http",
                "::1:8081",
                "http://localhost:80"
            })
    void refusesTheRestAndShowsAGoodExample(String text) {
        assertThatThrownBy(() -> Address.parse(text))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith("\"" + text + "\" is not an address. Use HOST:PORT");
    }

    @Test
    void aPortInUseNamesTheFlagToChange() throws IOException {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var address = new Address(taken.getInetAddress().getHostAddress(), taken.getLocalPort());
            var server = vertx.createHttpServer()
                    .requestHandler(request -> request.response().end());

            assertThatThrownBy(() -> result(address.listen(server, "--health-listen")))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageStartingWith("Cannot listen on " + address)
                    .hasMessageEndingWith("Free that address, or give another with --health-listen.");
        }
    }
}
