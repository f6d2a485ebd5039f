package fairlead.api.fairness;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FairSlotsTest {
    private static final int LARGE = 750 << 10;

    private final FairSlots slots = new FairSlots(32);

    @Test
    void eachFloodLeavesRoomForTheNextNamespace() {
        assertThat(slots.roomFor("one")).isEqualTo(16);
        assertThat(fill("one", 0)).isEqualTo(16);
        assertThat(fill("two", 0)).isEqualTo(8);
        assertThat(fill("three", 0)).isEqualTo(4);
    }

    @Test
    void aLargeObjectTakesManySlotsAndGivesThemAllBack() {
        assertThat(fill("flood", LARGE)).isEqualTo(2);
        assertThat(slots.hasRoomFor("ml")).isTrue();

        slots.release("flood", LARGE);
        slots.release("flood", LARGE);

        assertThat(fill("flood", 0)).isEqualTo(16);
    }

    @Test
    void anObjectThatOutweighsAllSlotsStillGoes() {
        assertThat(fill("ml", 8 << 20)).isEqualTo(1);
    }

    private int fill(String namespace, int bytes) {
        int taken = 0;
        for (; slots.hasRoomFor(namespace); taken++) {
            slots.take(namespace, bytes);
        }
        return taken;
    }
}
