package fairlead.e2e.scenarios.dashboard;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.harness.OwnClusters;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The real program and a real browser on generated data. The times are printed, not judged: machines differ. */
@OwnClusters
@Tag("slow")
class DashboardAtScaleIT {
    private static final int JOBS = 10_000;

    private static final String CLUSTER = """
            {"metadata": {"name": "cluster-%d"}, "status": {"link": "Agent", "nodes": 32,
             "capacity": {"nvidia.com/gpu": "256", "memory": "32Ti"}, "free": {"nvidia.com/gpu": "56", "memory": "8Ti"},
             "conditions": [{"type": "Ready", "status": "%s", "message": "No agent has dialled in."}]}}""";
    private static final String QUEUE = """
            {"metadata": {"name": "vision"}, "spec": {"cohortName": "research", "resourceGroups": [{"flavors": [
              {"name": "h100", "resources": [{"name": "nvidia.com/gpu", "nominalQuota": 8, "borrowingLimit": "6"}]}]}]},
             "status": {"flavorsReservation": [
              {"name": "h100", "resources": [{"name": "nvidia.com/gpu", "total": "12", "borrowed": "4"}]}]}}""";
    private static final String COHORT = "{\"metadata\": {\"name\": \"%s\"}, \"spec\": {\"parentName\": \"%s\"}}";
    private static final String LAPSED_LEASE =
            "{\"metadata\": {\"name\": \"fairlead-manager\"}, \"spec\": {\"leaseDurationSeconds\": 1}}";

    /** Measures the time from an action until the frame after its result is drawn. */
    private static final String TIMED = """
            const start = performance.now();
            %s;
            await new Promise(requestAnimationFrame);
            await new Promise(setTimeout);
            return Math.round(performance.now() - start);""";

    @Test
    void drawsOnlyTheRowsInSightOfTenThousand() {
        Map<String, List<String>> objects = Map.of(
                "workloads",
                IntStream.rangeClosed(0, JOBS)
                        .mapToObj(job -> GeneratedHub.workload(job, job < JOBS ? "8" : "plenty"))
                        .toList(),
                "workerclusters",
                IntStream.range(0, 100)
                        .mapToObj(cluster -> CLUSTER.formatted(cluster, cluster == 77 ? "False" : "True"))
                        .toList(),
                "clusterqueues",
                List.of(QUEUE),
                "cohorts",
                List.of(COHORT.formatted("research", "company"), COHORT.formatted("company", "research")),
                "leases",
                List.of(LAPSED_LEASE));
        try (var browser = new Browser("scale");
                var hub = new GeneratedHub(objects);
                var dashboard = new RunningDashboard("scale", hub.kubeconfig())) {
            browser.open(dashboard.url(""));
            browser.awaitText("#totals", "19,800 / 25,344", "99 / 100", "Running 2,500", "Waiting 7,500");
            browser.awaitText("#clusters", "Show all 100", "cluster-77 Out of reach", "No agent has dialled in.");
            browser.awaitText("#queues", "Cohort company › research", "GPU 12 / 8 4 borrowed");
            browser.awaitText("#notices", "1 object cannot be read", "job-10000", "No manager is leading.");

            browser.open(dashboard.origin() + "?view=jobs");
            Object load = browser.run("""
                    while (!document.querySelector('#job-rows .job-row')) await new Promise(requestAnimationFrame);
                    return Math.round(performance.now());""");
            browser.awaitText("#jobs-heading", "10,000 jobs");
            assertBounded(browser);

            Object scroll = browser.run(TIMED.formatted("document.getElementById('job-list').scrollTop = 48 * 5000"));
            browser.awaitText("#job-rows", "job-05000");
            assertBounded(browser);
            browser.press("/", Keys.ENTER, Keys.END);
            browser.awaitText("#job-rows .cursor", "job-09999");
            assertBounded(browser);

            hub.change(GeneratedHub.workload(4321, "512"));
            Object sort = browser.run(TIMED.formatted("document.querySelector('#job-columns .col-gpus a').click()"));
            browser.awaitText("#row-0", "job-04321", "512");

            Object search = browser.run(TIMED.formatted("""
                    const box = document.getElementById('search');
                    box.value = 'job-012';
                    box.dispatchEvent(new Event('input'))"""));
            browser.awaitText("#jobs-heading", "100 of 10,000 jobs");
            browser.click("#states a[href*=Running]");
            browser.awaitText("#jobs-heading", "25 of 10,000 jobs");
            browser.click("select[name=namespace] option[value=team-0]");
            browser.awaitText("#jobs-heading", "1 of 10,000 jobs");
            assertThat(browser.text("#job-rows")).contains("job-01200");

            fitsAPhone(browser, dashboard);
            assertThat(browser.errors()).isEmpty();
            System.out.printf(
                    "Dashboard with %d jobs: load %s ms, scroll %s ms, sort %s ms, search %s ms%n",
                    JOBS, load, scroll, sort, search);
        }
    }

    private static void assertBounded(Browser browser) {
        assertThat(browser.count("#job-rows .job-row")).isBetween(5L, 40L);
        assertThat(browser.count("*")).isLessThan(1000);
    }

    private static void fitsAPhone(Browser browser, RunningDashboard dashboard) {
        browser.resize(390, 800);
        for (String view : List.of("", "clusters", "queues", "jobs")) {
            browser.open(dashboard.origin() + "?view=" + view);
            browser.awaitText("#freshness", "Stale");
            eventually(() -> assertThat(browser.run(
                            "const page = document.documentElement; return page.scrollWidth - page.clientWidth"))
                    .as("pixels past the edge of view '%s'", view)
                    .isEqualTo(0L));
        }
    }
}
