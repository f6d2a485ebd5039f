package fairlead.manager.hub;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.Event;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class InboxTest {
    private static final ObjectKey KEY = new ObjectKey("ml", "train");

    private final Inbox inbox = new Inbox();

    @Test
    void onlyTheNewestVersionOfAnObjectWaits() throws InterruptedException {
        IntStream.rangeClosed(1, 1000).forEach(version -> inbox.add(stored("uid-1", version)));

        assertThat(inbox.take(100, Duration.ZERO)).containsExactly(stored("uid-1", 1000));

        inbox.add(stored("uid-1", 1001));
        assertThat(inbox.take(100, Duration.ZERO)).containsExactly(stored("uid-1", 1001));
    }

    @Test
    void nothingOvertakesADeletion() throws InterruptedException {
        List<Event> events =
                List.of(stored("uid-1", 1), deleted("uid-1"), stored("uid-1", 2), deleted("uid-1"), stored("uid-2", 3));

        events.forEach(inbox::add);

        assertThat(inbox.take(100, Duration.ZERO)).isEqualTo(events);
    }

    @Test
    void saysWhenWhatWaitedHasBeenTaken() throws InterruptedException {
        assertThat(inbox.emptied()).isDone();
        inbox.add(new Event.Synced());
        var emptied = inbox.emptied();
        assertThat(emptied).isNotDone();

        inbox.take(100, Duration.ZERO);

        assertThat(emptied).isDone();
    }

    @Test
    void aBatchLeavesTheRestWaitingAndStillReplaceable() throws InterruptedException {
        List.of(stored("uid-1", 1), stored("uid-2", 2)).forEach(inbox::add);
        var emptied = inbox.emptied();

        assertThat(inbox.take(1, Duration.ZERO)).containsExactly(stored("uid-1", 1));
        assertThat(emptied).isNotDone();

        List.of(stored("uid-1", 3), stored("uid-2", 4)).forEach(inbox::add);
        assertThat(inbox.take(100, Duration.ZERO)).containsExactly(stored("uid-2", 4), stored("uid-1", 3));
        assertThat(emptied).isDone();
    }

    private static Event stored(String uid, int version) {
        ObjectNode workload = HubTypes.WORKLOAD.newObject(KEY);
        workload.withObject("/metadata").put("uid", uid).put("resourceVersion", "" + version);
        return new Event.Observed(new Change.Stored(HubTypes.WORKLOAD, workload));
    }

    private static Event deleted(String uid) {
        return new Event.Observed(new Change.Deleted(HubTypes.WORKLOAD, KEY, uid));
    }
}
