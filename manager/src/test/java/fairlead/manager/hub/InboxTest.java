package fairlead.manager.hub;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.Message;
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

    @Test
    void aFloodDelaysNeitherAnotherNamespaceNorAnAgent() throws InterruptedException {
        IntStream.range(0, 1000).forEach(i -> inbox.add(stored("uid-" + i, 1)));
        Event report = new Event.Heard(1, new Message.Heartbeat());
        List.of(elsewhere(), report).forEach(inbox::add);
        var emptied = inbox.emptied();
        var heard = inbox.commonTaken();
        assertThat(heard).isNotDone();

        assertThat(inbox.take(3, Duration.ZERO)).containsExactly(report, stored("uid-0", 1), elsewhere());
        assertThat(heard).isDone();
        assertThat(emptied).isNotDone();
    }

    @Test
    void manyReportsDoNotStarveTheHubsEvents() throws InterruptedException {
        IntStream.range(0, 1000).forEach(session -> inbox.add(new Event.Heard(session, new Message.Heartbeat())));
        inbox.add(elsewhere());

        assertThat(inbox.take(2, Duration.ZERO)).contains(elsewhere());
    }

    @Test
    void nothingPassesTheEndOfTheListsInEitherDirection() throws InterruptedException {
        List<Event> events = List.of(stored("uid-1", 1), stored("uid-2", 2), new Event.Synced(), elsewhere());

        events.forEach(inbox::add);

        assertThat(inbox.take(100, Duration.ZERO)).isEqualTo(events);
    }

    @Test
    void theCoreLeadsOnlyAfterAllThatItsWatchesHaveBrought() throws InterruptedException {
        List<Event> events = List.of(stored("uid-1", 1), stored("uid-2", 2), new Event.Leads(1), elsewhere());

        events.forEach(inbox::add);

        assertThat(inbox.take(100, Duration.ZERO)).isEqualTo(events);
    }

    @Test
    void aBatchHoldsFewLargeObjects() throws InterruptedException {
        for (int i = 0; i < 10; i++) {
            ObjectNode large = HubTypes.WORKLOAD.newObject(new ObjectKey("ml", "large-" + i));
            inbox.add(new Event.Observed(
                    new Change.Stored(HubTypes.WORKLOAD, large.put("text", "x".repeat(750 << 10)))));
        }

        assertThat(inbox.take(24, Duration.ZERO)).hasSize(2);
    }

    private static Event elsewhere() {
        return new Event.Observed(new Change.Deleted(HubTypes.WORKLOAD, new ObjectKey("other", "train"), "uid"));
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
