package fairlead.agent;

import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.protocol.KindSupport;
import fairlead.runtime.kube.OptionalWatches;
import fairlead.runtime.kube.OptionalWatches.State;
import fairlead.runtime.kube.Watch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches this hub's copies, of every kind that the worker serves. */
final class CopyWatches {
    private static final Logger LOG = LoggerFactory.getLogger(CopyWatches.class);

    private final OptionalWatches watches;
    private final JobKinds builtIn;
    private final String origin;
    private JobKinds kinds;
    private boolean started;

    CopyWatches(OptionalWatches watches, JobKinds builtIn, String origin) {
        this.watches = watches;
        this.builtIn = builtIn;
        this.origin = origin;
        this.kinds = builtIn;
    }

    void start() {
        started = true;
        watches.want(kinds.all().stream()
                .map(kind -> Watch.Scope.all(kind.type()).labelled(Names.ORIGIN_LABEL + "=" + origin))
                .toList());
    }

    void stop() {
        started = false;
        watches.stop();
    }

    /** Takes the kinds that the hub's users have described, and returns all that are known now. */
    JobKinds learn(List<KindDescription> custom) {
        kinds = builtIn;
        for (KindDescription description : custom) {
            try {
                kinds = kinds.with(description);
            } catch (InvalidInputException unusable) {
                LOG.warn("Ignoring the hub's description of a kind: {}", Text.cause(unusable));
            }
        }
        if (started) {
            start();
        }
        return kinds;
    }

    KindSupport support() {
        List<String> served = new ArrayList<>();
        List<String> absent = new ArrayList<>();
        Map<String, String> faults = new HashMap<>();
        for (JobKind kind : kinds.all()) {
            State state = watches.state(kind.type());
            if (state instanceof State.Live) {
                served.add(kind.name());
            } else if (state instanceof State.Absent) {
                absent.add(kind.name());
            } else if (state instanceof State.Faulty faulty) {
                faults.put(kind.name(), faulty.why());
            }
        }
        return new KindSupport(served, absent, faults);
    }
}
