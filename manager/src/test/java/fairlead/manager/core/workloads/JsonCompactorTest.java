package fairlead.manager.core.workloads;

import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.integrations.BuiltInKinds;
import fairlead.api.kube.Bulk;
import fairlead.manager.Manifests;
import fairlead.manager.lifecycle.model.HubJob;
import java.lang.ref.WeakReference;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class JsonCompactorTest {
    private final JsonCompactor compactor = new JsonCompactor();

    @Test
    void keepsContentAndOrder() {
        ObjectNode object = yaml("{z: [1, 2.5, null, true, {}], a: {Aa: Aa, BB: BB}, lists: [[], [[]]]}");
        IntStream.range(0, 100).forEach(i -> object.withObject("/many").put("key" + (100 - i), i));

        assertThat(compactor.compact(object)).isEqualTo(object).hasToString(object.toString());
    }

    @Test
    void sharesWhatTwoJobsHaveInCommon() {
        ObjectNode one = compactor.compact(Manifests.job("one"));
        ObjectNode other = compactor.compact(Manifests.job("other"));

        assertThat(other.get("spec")).isSameAs(one.get("spec"));
        assertThat(other).isEqualTo(Manifests.job("other"));
    }

    @Test
    void aLargeJobIsKeptOnceAndOnlyWhileItExists() {
        ObjectNode large = Manifests.job("large");
        large.withArray("/spec/template/spec/containers/0/args").add("x".repeat(500 << 10));
        HubJob job = compactor.job(BuiltInKinds.JOB, large, ReferencedObjects.NONE);
        var args = new WeakReference<>(job.object().at("/spec/template/spec/containers/0/args"));

        assertThat(job.templates().get(0).pod().at("/spec/containers/0/args")).isSameAs(args.get());
        assertThat(job.object().equals(large)).isTrue();

        job = null;
        Awaitility.await().until(() -> {
            System.gc();
            return args.get() == null;
        });
    }

    /** A release that packed nothing has stored these, and a job whose digest changes is restarted. */
    @Test
    void packingChangesNothingThatIsReadFromAJob() {
        String env = "/spec/template/spec/containers/0/env";
        ObjectNode large = Manifests.job("large");
        IntStream.range(0, 1000)
                .forEach(i ->
                        large.withArray(env).addObject().put("name", "V" + i).put("value", "<größe 🚀>"));
        large.withArray(env).add(yaml("{name: RATE, valueFrom: {configMapKeyRef: {name: settings, key: rate}}}"));
        HubJob plain = HubJob.parse(BuiltInKinds.JOB, large, ReferencedObjects.NONE);

        HubJob packed = compactor.job(BuiltInKinds.JOB, large, ReferencedObjects.NONE);

        assertThat(Bulk.isPacked(packed.object().at(env))).isTrue();
        assertThat(packed.digest()).isEqualTo(plain.digest()).isNotEqualTo("unreadable");
        assertThat(packed.podSets()).isEqualTo(plain.podSets());
        assertThat(packed.settings()).isEqualTo(plain.settings());
        assertThat(packed.settings().refersTo()).hasSize(1);
    }

    @Test
    void whatIsSharedCanBeChangedOnlyInACopy() {
        ObjectNode job = compactor.compact(Manifests.job("one"));

        job.deepCopy().withObject("/spec").put("suspend", true);

        assertThatThrownBy(() -> job.withObject("/spec").put("suspend", true))
                .isInstanceOf(UnsupportedOperationException.class);
        assertThatThrownBy(() -> job.withArray("/spec/template/spec/containers").addObject())
                .isInstanceOf(UnsupportedOperationException.class);
        assertThat(job).isEqualTo(Manifests.job("one"));
    }
}
