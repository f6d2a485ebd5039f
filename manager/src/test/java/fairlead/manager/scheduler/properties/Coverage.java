package fairlead.manager.scheduler.properties;

import net.jqwik.api.statistics.Statistics;

/** Fails a property that would pass only because its scenarios seldom reach the states that it judges. */
final class Coverage {
    private Coverage() {}

    /** Over all tries, {@code true} must have been collected so many times under each label. */
    static void requireCases(int atLeast, String... labels) {
        for (String label : labels) {
            Statistics.label(label).coverage(cases -> cases.check(true).count(count -> count >= atLeast));
        }
    }
}
