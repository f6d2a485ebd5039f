package fairlead.agent;

import fairlead.agent.limits.Timeouts;
import fairlead.api.protocol.AgentSecret;
import fairlead.api.protocol.Wire;
import fairlead.runtime.socket.Proxies;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.core.net.PemTrustOptions;
import java.net.URI;
import java.util.Map;

/** How to open the WebSocket to the hub that a Secret names. */
record HubSocket(WebSocketClientOptions client, WebSocketConnectOptions request) {

    /** A proxy from the environment only tunnels: TLS still ends at the manager. */
    static HubSocket of(AgentSecret secret, Map<String, String> environment) {
        URI url = URI.create(secret.url());
        WebSocketClientOptions client = new WebSocketClientOptions()
                .setSsl(true)
                .setVerifyHost(true)
                .setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(secret.ca())))
                .setConnectTimeout((int) Timeouts.CONNECT.toMillis())
                .setMaxMessageSize(Wire.MAX_MESSAGE_BYTES);
        Proxies.forServer(url, environment).map(Proxies::parse).ifPresent(client::setProxyOptions);
        return new HubSocket(
                client,
                new WebSocketConnectOptions()
                        .setHost(url.getHost().replaceAll("[\\[\\]]", ""))
                        .setPort(url.getPort() < 0 ? 443 : url.getPort())
                        .setURI(url.getRawPath().replaceAll("/+$", "") + Wire.PATH + secret.cluster())
                        .setTimeout(Timeouts.CONNECT.toMillis())
                        .addHeader("Authorization", "Bearer " + secret.token()));
    }
}
