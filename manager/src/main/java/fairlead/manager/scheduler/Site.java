package fairlead.manager.scheduler;

import java.util.List;

/**
 * A worker cluster, apart from its nodes.
 *
 * @param closed why it takes no jobs now, as a phrase that follows its name; empty if it does
 */
public record Site(String name, int cost, List<String> kinds, String closed) {}
