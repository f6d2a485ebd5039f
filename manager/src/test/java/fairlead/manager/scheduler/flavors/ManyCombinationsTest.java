package fairlead.manager.scheduler.flavors;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpusOf;
import static fairlead.manager.scheduler.harness.QueueSpecs.group;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.inspect.Explanation.Finding;
import fairlead.api.inspect.Explanation.Verdict;
import fairlead.manager.scheduler.explain.FitReport;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Six pod sets can take eight flavors in more ways than a search tries. */
class ManyCombinationsTest extends SchedulerHarness {
    private static final List<String> FLAVORS =
            IntStream.range(0, 8).mapToObj(i -> "f" + i).toList();

    @Test
    void aSearchThatRunsOutOfStepsDoesNotCallTheJobHopeless() {
        FLAVORS.forEach(name -> flavor(name, "{}"));
        queueWithGpusOfTheFirstFlavor(99);
        // Together the nodes have enough GPUs, but each holds only one pod.
        worker("w").nodes(5, 3);

        FakeJob job = submit(sixPodSets());

        assertThat(job.outcome()).isEqualTo("TooManyFlavorCombinations");
        FitReport report = explain(job).orElseThrow();
        assertThat(report.verdict()).isEqualTo(Verdict.NOT_NOW);
        assertThat(report.clusters()).extracting(Finding::verdict).containsExactly(Verdict.NOT_NOW);
    }

    @Test
    void theFirstFlavorIsLeftToTheLastPodSetIfOnlyThatFlavorSuitsIt() {
        for (String name : FLAVORS) {
            flavor(name, "nodeLabels: {model: %s}".formatted(name));
            worker("w").nodes(1, 16, "model: " + name);
        }
        queueWithGpusOfTheFirstFlavor(2);

        FakeJob job = submit(sixPodSets().selecting("model: f0"));

        assertThat(job.flavors()).containsExactly("f1", "f1", "f1", "f1", "f1", "f0");
        assertThat(job.nodes()).containsExactly("n0", "n1");
    }

    private void queueWithGpusOfTheFirstFlavor(int gpus) {
        queue(
                "q",
                group(FLAVORS.stream()
                        .map(name -> gpusOf(name, name.equals("f0") ? gpus : 99))
                        .toArray(String[]::new)));
    }

    private static JobRequest sixPodSets() {
        JobRequest request = in("q").gpus(2);
        while (request.podSets().size() < 6) {
            request = request.andPods(1).gpus(2);
        }
        return request;
    }
}
