package fairlead.manager.scheduler.flavors;

import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.Placement;
import fairlead.manager.scheduler.workload.WorkloadNames;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** What has stood in the way of a job's flavors. Of several kinds of obstacle, the last one listed gives the reason. */
public final class Obstacles {
    public enum Kind {
        FLAVOR("NoMatchingFlavor", "Change the pods' selector or tolerations, or add a flavor."),
        NEVER_QUOTA("ExceedsMaxQuota", "Ask for less, or raise the quota."),
        NEVER_ROOM(
                Placement.Wait.FITS_NO_CLUSTER,
                "That is with every node empty. Ask for less, or add nodes or an elastic pool."),
        QUOTA("WaitingForQuota", "The job starts when quota is returned or raised."),
        ROOM("WaitingForCapacity", "The job starts when a cluster has room.");

        private final String reason;
        private final String remedy;

        Kind(String reason, String remedy) {
            this.reason = reason;
            this.remedy = remedy;
        }
    }

    /** Most are never shown, and some take a pass over every node to word. */
    private final List<Supplier<String>> findings = new ArrayList<>();

    private Kind worst = Kind.FLAVOR;

    void note(Kind met, Supplier<String> finding) {
        if (met.compareTo(worst) > 0) {
            worst = met;
            findings.clear();
        }
        if (met == worst) {
            findings.add(finding);
        }
    }

    public void noteNoRoom(Kind met, Gang gang, List<NodeSnapshot> rooms) {
        note(met, () -> rooms.isEmpty() ? "no cluster can take the job" : NearestMiss.explain(gang, rooms));
    }

    public Problem explain(WorkloadView view) {
        List<String> passedOver = view.shortlist.passedOver();
        List<ObjectKey> rivals = view.rivals();
        StringBuilder text = new StringBuilder(
                        Text.few(findings.stream().map(Supplier::get).distinct().toList(), "; "))
                .append('.');
        if (worst == Kind.ROOM && !passedOver.isEmpty()) {
            text.append(" Passed over: ")
                    .append(Text.few(
                            passedOver.stream()
                                    .map(why -> why.replaceFirst("\\.$", ""))
                                    .toList(),
                            "; "))
                    .append('.');
        }
        if (worst.compareTo(Kind.QUOTA) >= 0 && !rivals.isEmpty()) {
            text.append(" Some is set aside for ")
                    .append(WorkloadNames.of(rivals, view.applicant.key()))
                    .append('.');
        }
        List<ObjectKey> stuck = view.holders.stuckIn(view.queue.name()).stream()
                .map(AdmittedWorkload::key)
                .toList();
        if (worst.compareTo(Kind.QUOTA) >= 0 && !stuck.isEmpty()) {
            text.append(" Some is held by ")
                    .append(WorkloadNames.of(stuck, view.applicant.key()))
                    .append(", whose pods do not stop.");
        }
        if (worst.compareTo(Kind.QUOTA) >= 0 && view.queue.preemption().evictsAnyone() && !view.mayPreempt()) {
            text.append(
                    " Its last attempts could not start, so it evicts nobody for a time: 30 seconds at first, and an hour at most.");
        }
        return new Problem(worst.reason, text + " " + worst.remedy);
    }
}
