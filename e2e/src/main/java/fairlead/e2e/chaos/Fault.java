package fairlead.e2e.chaos;

import java.util.Random;

/** A fault, with its shortest and longest duration in seconds. */
enum Fault {
    KILL_LEADER(1, 4),
    STOP_LEADER(1, 4),
    /** These two faults outlast the Lease, so the old leader returns to find a successor. */
    PAUSE_LEADER(17, 21),
    BLACK_HOLE_LEADER(17, 21),
    KILL_STANDBY(1, 4),
    CUT_WEBHOOKS(1, 5),
    CUT_INGRESS(2, 14),
    BLACK_HOLE_INGRESS(5, 22),
    KILL_AGENT(1, 14),
    PAUSE_AGENT(4, 22),
    BLACK_HOLE_AGENT(4, 14),
    CUT_KUBECONFIG(2, 14),
    BLACK_HOLE_KUBECONFIG(5, 22),
    KILL_API_SERVER(1, 4),
    PAUSE_API_SERVER(2, 10),
    COMPACT_ETCD(0, 0);

    private final int shortest;
    private final int longest;

    Fault(int shortest, int longest) {
        this.shortest = shortest;
        this.longest = longest;
    }

    long drawMillis(Random random) {
        return random.nextLong(shortest * 1000L, longest * 1000L + 1);
    }
}
