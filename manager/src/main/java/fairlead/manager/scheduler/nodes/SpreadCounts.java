package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.InterPodRules;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodShape;
import fairlead.api.nodes.QuotaNodes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The pods in each domain of one topology spread constraint. Scratch state for one packing. */
final class SpreadCounts {
    private final InterPodRules.Spread spread;
    private final NodeSnapshot nodes;
    private final int own;
    private final Map<String, Integer> byDomain = new HashMap<>();

    /** How many domains have each count, so that the least is at hand. */
    private final TreeMap<Integer, Integer> domainsByCount = new TreeMap<>();

    /** As in kube-scheduler, a node that is cordoned or not Ready still makes its domain count. */
    SpreadCounts(InterPodRules.Spread spread, PodSet podSet, NodeSnapshot nodes) {
        this.spread = spread;
        this.nodes = nodes;
        this.own = spread.pods().selects(podSet.interPod()) ? 1 : 0;
        PodShape shape = podSet.shape();
        for (NodeInfo node : nodes.existingNodes()) {
            boolean counts = !QuotaNodes.isQuota(node.name())
                    && podSet.interPod().spreads().stream()
                            .allMatch(each ->
                                    DomainFilter.valueOf(node, each.pods().topologyKey()) != null)
                    && (!spread.honorsAffinity() || shape.selects(node))
                    && (!spread.honorsTaints()
                            || shape.untoleratedTaint(node.taints()).isEmpty());
            if (counts) {
                add(node, (int)
                        node.residents().stream().filter(spread.pods()::selects).count());
            }
        }
    }

    /** A pool need not declare every label that its nodes will have. */
    boolean allows(int node) {
        String domain = DomainFilter.valueOf(nodes.node(node), spread.pods().topologyKey());
        if (domain == null) {
            return nodes.isPlanned(node);
        }
        int least = byDomain.isEmpty() || byDomain.size() < spread.minDomains() ? 0 : domainsByCount.firstKey();
        return byDomain.getOrDefault(domain, 0) + own - least <= spread.maxSkew();
    }

    void add(int node) {
        add(nodes.node(node), own);
    }

    private void add(NodeInfo node, int pods) {
        String domain = DomainFilter.valueOf(node, spread.pods().topologyKey());
        if (domain != null) {
            Optional.ofNullable(byDomain.get(domain))
                    .ifPresent(before -> domainsByCount.computeIfPresent(
                            before, (same, domains) -> domains == 1 ? null : domains - 1));
            domainsByCount.merge(byDomain.merge(domain, pods, Integer::sum), 1, Integer::sum);
        }
    }
}
