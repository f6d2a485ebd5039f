package fairlead.agent.io;

import fairlead.api.kube.Oversized;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import tools.jackson.core.type.TypeReference;

/** Keeps one {@link Oversized} object from stopping an informer. */
final class TolerantSerialization extends KubernetesSerialization {
    @Override
    public <T> T unmarshal(InputStream answer, TypeReference<T> type) {
        try (answer) {
            return Oversized.read(answer.readAllBytes(), json -> super.unmarshal(new ByteArrayInputStream(json), type));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
