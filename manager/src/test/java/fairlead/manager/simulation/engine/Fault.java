package fairlead.manager.simulation.engine;

import java.util.EnumSet;
import java.util.Set;

/** Everything that can go wrong in a run, and everything that people do to jobs besides submitting them. */
public enum Fault {
    MANAGER_CRASH,
    MANAGER_CRASH_BETWEEN_WRITES,
    STANDBY_RUNS,
    SLOW_PLANNING,
    AGENT_CRASH,
    AGENT_CRASH_AFTER_REQUEST,
    LINK_DROP,
    PARTITION,
    PARTITION_OUTLASTS_THE_TIMEOUT,
    MESSAGE_DELAYED,
    MESSAGE_REPEATED,
    FINISHED_COPY_CLEANED,
    OLD_ORDER_REPEATED,

    REQUEST_SLOW,
    REQUEST_THROTTLED,
    REQUEST_LOST,
    REPLY_LOST,
    WRITE_LANDS_AFTER_ITS_ERROR,
    WATCH_LAGS,
    WATCH_BREAKS,

    JOB_SUSPENDED,
    JOB_EDITED,
    JOB_RESIZED,
    JOB_DELETED,
    JOB_DELETED_IN_FOREGROUND,
    JOB_ORPHANS_ITS_WORKLOAD,
    JOB_CREATED_AGAIN,
    JOB_WITH_TTL_ZERO,
    JOB_KEEPS_NO_COPY,
    JOB_WITH_ITS_OWN_LOSS_POLICY,
    JOB_BRINGS_OBJECTS,
    OBJECT_EDITED,
    WORKLOAD_DEACTIVATED,
    WORKLOAD_DELETED,

    QUEUES_PREEMPT,
    QUEUE_CHOOSES_REQUEUE,
    CLUSTER_DRAINED,
    CLUSTER_GIVEN_UP,
    COPY_DELETED,
    COPY_SUSPENDED,
    COPY_REJECTED,
    POD_FAILS,
    NODE_SHUT_DOWN,
    NODE_DRAINED,
    FOREIGN_POD,
    FOREIGN_JOB;

    static Set<Fault> hinderingAgents() {
        Set<Fault> faults = EnumSet.range(REQUEST_SLOW, WATCH_BREAKS);
        faults.addAll(Set.of(AGENT_CRASH, AGENT_CRASH_AFTER_REQUEST));
        return faults;
    }

    /** Outages of Fairlead and its links. By promise 3, healthy jobs run on through all of them. */
    public static Set<Fault> outages() {
        return EnumSet.range(MANAGER_CRASH, OLD_ORDER_REPEATED);
    }
}
