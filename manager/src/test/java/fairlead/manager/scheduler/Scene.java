package fairlead.manager.scheduler;

import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.NodeTaint;
import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Quantities;
import fairlead.api.resources.Resources;
import fairlead.api.worker.PlacementRules;
import fairlead.manager.Manifests;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.queue.Flavor;
import fairlead.manager.scheduler.queue.PreemptionPolicy;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaSpec;
import fairlead.manager.scheduler.quota.QuotaTrees;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import fairlead.manager.scheduler.workload.Avoidance;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Occupancy;
import fairlead.manager.scheduler.workload.Placement;
import fairlead.manager.scheduler.workload.PreemptionLimit;
import fairlead.manager.scheduler.workload.Rank;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A scheduler with one ClusterQueue, fleet, whose clusters are listed in the order in which a test adds them. */
public abstract class Scene {
    static final String GPU = "nvidia.com/gpu";

    public final Scheduler scheduler = new Scheduler(SchedulerConfig.DEFAULT);

    private final List<String> clusters = new ArrayList<>();
    private final Map<ObjectKey, Placement> answers = new HashMap<>();
    private List<Group> groups = List.of(group(flavor("any").quota("{cpu: 1000, memory: 1Pi, nvidia.com/gpu: 1000}")));
    private boolean strict;
    private int arrivals;

    void quota(Group... resourceGroups) {
        groups = List.of(resourceGroups);
    }

    void gpuQuota(int gpus) {
        quota(group(flavor("any").gpus(gpus)));
    }

    void strictFifo() {
        strict = true;
    }

    public void worker(String name, Nodes... nodes) {
        listed(name);
        cost(name, 0);
        report(name, nodes);
    }

    void listed(String cluster) {
        clusters.add(cluster);
    }

    public void cost(String cluster, int cost) {
        scheduler.setCluster(site(cluster, cost, List.of("batch/job"), ""));
    }

    public void cordon(String cluster) {
        scheduler.setCluster(site(cluster, 0, List.of("batch/job"), "is cordoned"));
    }

    static ClusterInfo site(String name, int cost, List<String> kinds, String closed) {
        return new ClusterInfo(
                name,
                cost,
                Map.of(),
                kinds,
                kinds,
                Set.of(),
                List.of(),
                Set.of(),
                ClusterInfo.Contact.IN_REACH,
                Optional.of(closed).filter(why -> !why.isEmpty()));
    }

    /** An admission that was there before the scheduler. */
    static Claim.Reserved held(String cluster, String gpus, PodSet... unbound) {
        var charge = new Admission.Charge(
                "main", 1, Map.of(GPU, "any"), resources("{nvidia.com/gpu: %s}".formatted(gpus)), Map.of());
        var standing =
                new Occupancy("uid", new Rank(0, Instant.EPOCH, 0), Instant.EPOCH, Occupancy.State.RUNNING, Map.of());
        return new Claim.Reserved(new Admission("fleet", cluster, List.of(charge), false), List.of(unbound), standing);
    }

    /** Each node has 8 GPUs or more, of which other people's pods leave what the test gives. */
    public void report(String cluster, Nodes... nodes) {
        List<NodeInfo> rooms = new ArrayList<>();
        for (Nodes alike : nodes) {
            for (int i = 0; i < alike.count(); i++) {
                Resources all = alike.free().max(resources("{cpu: 64, memory: 256Gi, nvidia.com/gpu: 8}"));
                rooms.add(
                        new NodeInfo("n" + rooms.size(), alike.labels(), alike.taints(), all, alike.free(), List.of()));
            }
        }
        scheduler.replaceNodes(cluster, rooms);
    }

    public Job submit(Pods... podSets) {
        return submit(0, Instant.EPOCH, Map.of(), podSets);
    }

    public Job submit(int priority, Instant created, Map<String, Avoidance> avoided, Pods... podSets) {
        // Names sort against arrival, so that no test passes on the order of names.
        ObjectKey key = new ObjectKey("ml", "job-" + (99 - arrivals));
        Claim.Requirements need = new Claim.Requirements(
                "fleet",
                "batch/job",
                "ml",
                Stream.of(podSets).map(Pods::build).toList(),
                OptionalInt.empty(),
                false,
                PlacementRules.DEFAULT,
                PreemptionLimit.NONE,
                avoided);
        scheduler.setClaim(key, new Claim.Pending(new Rank(priority, created, arrivals++), Instant.EPOCH, need));
        return new Job(key);
    }

    /** Asking a job anything first lets the scheduler run. */
    public final class Job {
        final ObjectKey key;

        private Job(ObjectKey key) {
            this.key = key;
        }

        /** Where it went, or "waits". */
        public String cluster() {
            return answer() instanceof Placement.Dispatch
                    ? holding().admission().cluster()
                    : "waits";
        }

        Claim.Reserved holding() {
            assertThat(answer()).isInstanceOf(Placement.Dispatch.class);
            return ((Placement.Dispatch) answer()).reservation();
        }

        Problem why() {
            assertThat(answer()).isInstanceOf(Placement.Wait.class);
            return ((Placement.Wait) answer()).why();
        }

        List<String> flavors() {
            return holding().admission().charges().stream()
                    .flatMap(charge -> charge.flavorNames().stream())
                    .toList();
        }

        void stillUnbound(int pods) {
            Claim.Reserved held = holding();
            List<PodSet> unbound =
                    pods == 0 ? List.of() : List.of(held.unbound().get(0).withCount(pods));
            scheduler.setClaim(key, new Claim.Reserved(held.admission(), unbound, held.occupancy()));
        }

        void end() {
            scheduler.setClaim(key, new Claim.None());
        }

        private Placement answer() {
            var queue = new ClusterQueueInfo(
                    "fleet",
                    strict,
                    groups.stream().map(Group::withoutAmounts).toList(),
                    new ClusterQueueInfo.Checks(Optional.of("dispatch"), List.copyOf(clusters), Map.of()),
                    ClusterQueueInfo.Fungibility.DEFAULT,
                    PreemptionPolicy.NEVER,
                    PlacementRules.DEFAULT);
            Map<FlavorResource, QuotaSpec.Limits> amounts = new HashMap<>();
            groups.stream()
                    .flatMap(group -> group.quotas().stream())
                    .forEach(quota -> quota.nominal()
                            .amounts()
                            .forEach((resource, amount) -> amounts.put(
                                    new FlavorResource(quota.flavor().name(), resource),
                                    new QuotaSpec.Limits(amount, 0, 0))));
            scheduler.setQueues(
                    Map.of("fleet", queue), new QuotaTrees(List.of(new QuotaSpec("fleet", "", 1, amounts)), List.of()));
            scheduler
                    .schedule(Instant.EPOCH)
                    .forEach(decision -> answers.put(decision.workload(), decision.placement()));
            return scheduler.whyWaits(key).<Placement>map(Placement.Wait::new).orElse(answers.get(key));
        }
    }

    public static Nodes nodes(int count) {
        return new Nodes(count, Map.of(), List.of(), resources("{cpu: 64, memory: 256Gi, pods: 110}"));
    }

    public record Nodes(int count, Map<String, String> labels, List<NodeTaint> taints, Resources free) {
        public Nodes gpusEach(int gpus) {
            return with(GPU, Integer.toString(gpus));
        }

        public Nodes with(String resource, String amount) {
            return new Nodes(count, labels, taints, free.with(resource, Quantities.parse(resource, amount)));
        }

        public Nodes labelled(String key, String value) {
            return new Nodes(count, Map.of(key, value), taints, free);
        }

        public Nodes tainted(String key) {
            return new Nodes(count, labels, List.of(new NodeTaint(key, "", "NoSchedule")), free);
        }
    }

    public static Pods pods(int count) {
        return new Pods("main", count, Json.object());
    }

    public record Pods(String name, int count, ObjectNode spec) {
        public Pods named(String podSet) {
            return new Pods(podSet, count, spec);
        }

        public Pods gpusEach(int gpus) {
            return each("{nvidia.com/gpu: %d}".formatted(gpus));
        }

        public Pods each(String requests) {
            return with("containers: [{resources: {requests: %s}}]".formatted(requests));
        }

        public Pods requiring(String key, String value) {
            return with("""
                    affinity:
                      nodeAffinity:
                        requiredDuringSchedulingIgnoredDuringExecution:
                          nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]
                    """.formatted(key, value));
        }

        public Pods with(String fields) {
            return new Pods(name, count, Manifests.patched(spec, fields));
        }

        PodSet build() {
            return PodSet.parse(name, count, Json.object().set("spec", spec));
        }
    }

    static FlavorSpec flavor(String name) {
        return new FlavorSpec(name, Json.object());
    }

    record FlavorSpec(String name, ObjectNode spec) {
        FlavorSpec labelled(String key, String value) {
            return with("nodeLabels: {%s: %s}".formatted(key, value));
        }

        FlavorSpec with(String fields) {
            return new FlavorSpec(name, Manifests.patched(spec, fields));
        }

        Quota gpus(int gpus) {
            return quota("{nvidia.com/gpu: %d}".formatted(gpus));
        }

        Quota quota(String nominal) {
            return new Quota(
                    new Flavor(
                            name,
                            Json.strings(spec.path("nodeLabels")),
                            NodeTaint.parseAll(spec.path("nodeTaints")),
                            spec.path("tolerations"),
                            List.of()),
                    resources(nominal));
        }
    }

    record Quota(Flavor flavor, Resources nominal) {}

    record Group(List<Quota> quotas) {
        ClusterQueueInfo.ResourceGroup withoutAmounts() {
            return new ClusterQueueInfo.ResourceGroup(
                    List.copyOf(quotas.get(0).nominal().names()),
                    quotas.stream().map(Quota::flavor).toList());
        }
    }

    static Group group(Quota... quotas) {
        return new Group(List.of(quotas));
    }

    public static Resources resources(String list) {
        return Resources.parse(yaml(list));
    }
}
