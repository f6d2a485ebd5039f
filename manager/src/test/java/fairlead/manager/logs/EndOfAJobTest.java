package fairlead.manager.logs;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.protocol.Message;
import fairlead.manager.Manifests;
import fairlead.manager.limits.Thresholds;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientResponse;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class EndOfAJobTest extends LogsFixture {
    private static final Message REMOVE = new Message.Remove(new Attempt("uid", 1), "ml", false);

    @Test
    void aJobThatSucceedsUnreadCostsNothingAndIsNotHeld() {
        workloadIs(SUCCEEDED);

        assertThat(safeToRemove().isComplete()).isTrue();
        assertThat(link.streamCount()).isZero();
        assertThat(hubRequests).isEmpty();
    }

    @Test
    void aReaderHoldsTheCopyOfAnEndedJobButNeverAnEviction() {
        kubelet = request -> request.response().setChunked(true).write("first\n");
        HttpClientResponse reader = get("follow=true");
        assertThat(safeToRemove().isComplete()).isTrue();

        workloadIs(SUCCEEDED);
        Future<?> held = safeToRemove();
        assertThat(held.isComplete()).isFalse();
        run(() -> logRequests.get(0).response().end("last\n"));

        assertThat(text(reader)).isEqualTo("first\nlast\n");
        until(held::succeeded);
    }

    @Test
    void theCopyOfAFailedJobIsHeldUntilItsLastBytesAreStored() {
        kubelet = request -> {};
        workloadIs(FAILED);
        Future<?> held = safeToRemove();
        until(() -> !logRequests.isEmpty());
        assertThat(held.isComplete()).isFalse();
        assertThat(logRequests.get(0).getParam("tailLines")).isEqualTo("100");

        run(() -> logRequests.get(0).response().end("\r".repeat(1 << 20) + "\nout of memory\n"));
        until(held::succeeded);

        assertThat(hubRequests).singleElement().satisfies(create -> {
            assertThat(create.key()).isEqualTo(new ObjectKey("fairlead-system", "last-lines-uid"));
            assertThat(LastLines.parse(create.body()).text().length()).isEqualTo(Thresholds.MAX_LAST_LINES_BYTES);
        });
        pod = () -> "";
        assertThat(text(get("tailLines=1&prefix=true"))).endsWith(".\n[pod/train-0/main] out of memory\n");
        assertThat(text(get("pod=other"))).contains("Only the last lines of pod/train-0/main were kept.");
    }

    @Test
    void aWorkerThatRefusesLogsHoldsNothingUp() {
        kubelet =
                request -> request.response().setStatusCode(403).end("{\"message\": \"cannot get resource pods/log\"}");
        workloadIs(FAILED);

        until(safeToRemove()::succeeded);

        assertThat(hubRequests).noneMatch(Request::writes);
        assertThat(text(get(""))).contains("Cluster w1", "may not get pods/log", "No last lines were kept");
    }

    @Test
    @Tag("medium")
    void aKubeletThatNeverAnswersHoldsTheCopyForABoundedTime() {
        kubelet = request -> {};
        workloadIs(FAILED);

        until(safeToRemove()::isComplete);

        assertThat(hubRequests).isEmpty();
    }

    @Test
    void pastTheLimitTheTenantWithMostGivesUpItsOldest() {
        List<Meta> secrets = List.of(
                secret("quiet", "oldest", 1),
                secret("noisy", "newer", 4),
                secret("noisy", "older", 2),
                secret("quiet", "orphan", 3),
                secret("noisy", "newest", 5));

        assertThat(LastLinesStore.surplus(secrets, uid -> !uid.equals("orphan"), 3))
                .extracting(Meta::name)
                .containsExactly("orphan", "older");
    }

    private Future<?> safeToRemove() {
        return on(() -> Future.succeededFuture(logs.whenSafeToSend(REMOVE)));
    }

    private static Meta secret(String tenant, String uid, int day) {
        return Meta.of(Manifests.yaml("""
                metadata:
                  name: %2$s
                  creationTimestamp: '2030-01-0%3$dT00:00:00Z'
                  labels: {fairlead.dev/last-lines: %1$s, fairlead.dev/workload-uid: %2$s}
                """.formatted(tenant, uid, day)));
    }
}
