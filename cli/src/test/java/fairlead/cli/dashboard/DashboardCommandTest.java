package fairlead.cli.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.cli.MockHub;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

class DashboardCommandTest extends MockHub {
    @Test
    void namesAPortThatIsTaken() throws IOException {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Result result = fairlead("dashboard", "--port", Integer.toString(taken.getLocalPort()));

            assertThat(result.exitCode()).isOne();
            assertThat(result.err()).contains("cannot listen on port " + taken.getLocalPort(), "--port");
            assertThat(result.out()).isEmpty();
        }
    }

    @Test
    void refusesWhatIsNoPort() {
        Result result = fairlead("dashboard", "--port", "70000");

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.err()).contains("70000 is not a port");
    }
}
