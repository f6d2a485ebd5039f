package fairlead.manager.scheduler.explain;

import fairlead.api.Problem;
import fairlead.api.inspect.Explanation.Finding;
import fairlead.api.inspect.Explanation.Verdict;
import java.util.List;

/** What the scheduler would say of a waiting job now: in all, of its quota, and of each of its queue's clusters. */
public record FitReport(Verdict verdict, Problem summary, Finding quota, List<Finding> clusters) {}
