package fairlead.e2e.chaos;

import fairlead.sandbox.cluster.AuditLog.Write;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Which manager wrote when, by the hub's audit log. The replicas share an account, but each has its own token. */
public final class ManagerWrites {
    private static final String MANAGER = "system:serviceaccount:fairlead-system:fairlead-manager";
    /**
     * What a standby may write: access reviews store nothing, and the replicas race to create the CA's Secret before
     * either leads.
     */
    private static final Set<String> OPEN_TO_ALL = Set.of("selfsubjectreviews", "subjectaccessreviews", "secrets");

    private ManagerWrites() {}

    /** The write with which each new holder took the Lease. */
    public static List<Write> takeovers(List<Write> auditLog) {
        List<Write> takeovers = new ArrayList<>();
        String holder = "";
        for (Write write : ofManagers(auditLog)) {
            if (isLease(write) && !write.token().equals(holder)) {
                holder = write.token();
                takeovers.add(write);
            }
        }
        return takeovers;
    }

    /** The writes that a manager made while the other manager held the Lease. */
    public static List<Write> withoutLease(List<Write> auditLog) {
        List<Write> withoutLease = new ArrayList<>();
        String holder = "nobody";
        for (Write write : ofManagers(auditLog)) {
            if (isLease(write)) {
                holder = write.token();
            } else if (!write.token().equals(holder) && !OPEN_TO_ALL.contains(write.resource())) {
                withoutLease.add(write);
            }
        }
        return withoutLease;
    }

    private static List<Write> ofManagers(List<Write> auditLog) {
        return auditLog.stream()
                .filter(write -> write.succeeded() && write.user().equals(MANAGER))
                .sorted(Comparator.comparing(Write::time))
                .toList();
    }

    private static boolean isLease(Write write) {
        return write.resource().equals("leases");
    }
}
