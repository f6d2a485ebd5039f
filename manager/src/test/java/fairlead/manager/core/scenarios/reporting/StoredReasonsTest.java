package fairlead.manager.core.scenarios.reporting;

import static fairlead.manager.core.harness.Samples.gang;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.core.harness.CoreFixture;
import org.junit.jupiter.api.Test;

class StoredReasonsTest extends CoreFixture {
    @Test
    void aReasonThatSomeoneHasOverwrittenIsPutRight() {
        connect("worker1");
        setQuota(1);
        submit(gang("train", 1, 8));
        String reason = whyWaits("train").reason();

        editWorkload("status: {conditions: [{type: QuotaReserved, status: 'False', reason: Other, message: other}]}");

        assertThat(whyWaits("train").reason()).isEqualTo(reason);
    }
}
