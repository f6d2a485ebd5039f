package fairlead.api.kueue.workload;

/**
 * The CEL rules that freeze a Workload's fields while it holds quota. They run on every write, so each rule first tests
 * whether its field has changed, and only then searches the conditions.
 */
public final class WorkloadValidation {
    public static final String HELD_QUOTA = "(has(oldSelf.status) && has(oldSelf.status.conditions)"
            + " && oldSelf.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True'))";
    private static final String HOLDS_QUOTA = "(has(self.status) && has(self.status.conditions)"
            + " && self.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True'))";
    private static final String WAS_ADMITTED = "(has(oldSelf.status) && has(oldSelf.status.conditions)"
            + " && oldSelf.status.conditions.exists(c, c.type == 'Admitted' && c.status == 'True'))";
    private static final String IS_ADMITTED = "(has(self.status) && has(self.status.conditions)"
            + " && self.status.conditions.exists(c, c.type == 'Admitted' && c.status == 'True'))";
    private static final String LACKS_A_CLASS =
            "!has(oldSelf.spec.priorityClassRef) || !has(self.spec.priorityClassRef)";

    public static final String EVERY_POD_SET_IS_ASSIGNED = "!has(self.status) || !has(self.status.admission)"
            + " || size(self.spec.podSets) == size(self.status.admission.podSetAssignments) || !" + HOLDS_QUOTA;
    public static final String QUEUE_IS_FIXED = "(has(oldSelf.spec.queueName) == has(self.spec.queueName)"
            + " && (!has(oldSelf.spec.queueName) || oldSelf.spec.queueName == self.spec.queueName))"
            + " || !" + HELD_QUOTA + " || !" + HOLDS_QUOTA;
    public static final String TIME_LIMIT_IS_FIXED =
            "(has(oldSelf.spec.maximumExecutionTimeSeconds) ? oldSelf.spec.maximumExecutionTimeSeconds : 0)"
                    + " == (has(self.spec.maximumExecutionTimeSeconds) ? self.spec.maximumExecutionTimeSeconds : 0)"
                    + " || !" + WAS_ADMITTED + " || !" + IS_ADMITTED;

    public static final String CLASS_STAYS_SET_OR_UNSET =
            "has(oldSelf.spec.priorityClassRef) == has(self.spec.priorityClassRef) || !" + HELD_QUOTA;
    public static final String CLASS_KIND_IS_FIXED =
            LACKS_A_CLASS + " || (oldSelf.spec.priorityClassRef.group == self.spec.priorityClassRef.group"
                    + " && oldSelf.spec.priorityClassRef.kind == self.spec.priorityClassRef.kind) || !" + HELD_QUOTA;
    public static final String POD_CLASS_IS_FIXED =
            LACKS_A_CLASS + " || oldSelf.spec.priorityClassRef.name == self.spec.priorityClassRef.name"
                    + " || self.spec.priorityClassRef.group != 'scheduling.k8s.io'"
                    + " || self.spec.priorityClassRef.kind != 'PriorityClass' || !" + HELD_QUOTA;

    private WorkloadValidation() {}
}
