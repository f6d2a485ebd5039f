package fairlead.manager.scheduler;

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
public record QuotaTrees(List<Member> queues, List<Member> cohorts) {
    public static final QuotaTrees NONE = new QuotaTrees(List.of(), List.of());

    /** A ledger in which nothing is used yet. */
    public Ledger open() {
        Map<String, Member> declared = new HashMap<>();
        cohorts.forEach(cohort -> declared.put(cohort.name(), cohort));
        Map<String, Account> cohortAccounts = new TreeMap<>();
        Map<String, Account> queueAccounts = new HashMap<>();
        IntSupplier cells = new AtomicInteger()::getAndIncrement;
        cohorts.forEach(cohort -> cohort(cohort.name(), declared, cohortAccounts, cells));
        for (Member queue : queues) {
            queueAccounts.put(
                    queue.name(),
                    new Account(queue, true, cohort(queue.cohort(), declared, cohortAccounts, cells), cells));
        }
        Stream.concat(cohortAccounts.values().stream(), queueAccounts.values().stream())
                .filter(account -> account.parent() == null)
                .forEach(Account::sumUp);
        return new Ledger(queueAccounts, cohortAccounts, new long[0]);
    }

    private static @Nullable Account cohort(
            String name, Map<String, Member> declared, Map<String, Account> accounts, IntSupplier cells) {
        if (!name.isEmpty() && !accounts.containsKey(name)) {
            Member member = declared.getOrDefault(name, new Member(name, "", 1, Map.of()));
            accounts.put(name, new Account(member, false, cohort(member.cohort(), declared, accounts, cells), cells));
        }
        return accounts.get(name);
    }
}
