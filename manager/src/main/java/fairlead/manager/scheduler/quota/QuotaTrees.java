package fairlead.manager.scheduler.quota;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who lends to whom. Queues that cannot admit are here too: they still lend, and what runs in them still counts.
 *
 * @param cohorts the declared ones, which must form no cycle
 */
public record QuotaTrees(List<QuotaSpec> queues, List<QuotaSpec> cohorts) {
    public static final QuotaTrees NONE = new QuotaTrees(List.of(), List.of());

    /** A ledger in which nothing is used yet. */
    public QuotaUsage open() {
        Map<String, QuotaSpec> declared = new HashMap<>();
        cohorts.forEach(cohort -> declared.put(cohort.name(), cohort));
        Map<String, QuotaNode> cohortAccounts = new TreeMap<>();
        Map<String, QuotaNode> queueAccounts = new HashMap<>();
        IntSupplier cells = new AtomicInteger()::getAndIncrement;
        cohorts.forEach(cohort -> cohort(cohort.name(), declared, cohortAccounts, cells));
        for (QuotaSpec queue : queues) {
            queueAccounts.put(
                    queue.name(),
                    new QuotaNode(queue, true, cohort(queue.cohort(), declared, cohortAccounts, cells), cells));
        }
        Stream.concat(cohortAccounts.values().stream(), queueAccounts.values().stream())
                .filter(account -> account.parent() == null)
                .forEach(QuotaNode::sumUp);
        return new QuotaUsage(queueAccounts, cohortAccounts, new long[0]);
    }

    private static @Nullable QuotaNode cohort(
            String name, Map<String, QuotaSpec> declared, Map<String, QuotaNode> accounts, IntSupplier cells) {
        if (!name.isEmpty() && !accounts.containsKey(name)) {
            QuotaSpec member = declared.getOrDefault(name, new QuotaSpec(name, "", 1, Map.of()));
            accounts.put(name, new QuotaNode(member, false, cohort(member.cohort(), declared, accounts, cells), cells));
        }
        return accounts.get(name);
    }
}
