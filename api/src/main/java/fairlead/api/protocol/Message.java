package fairlead.api.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.logs.LogFocus;
import fairlead.api.logs.LogFrame;
import fairlead.api.logs.LogQuery;
import fairlead.api.nodes.NodeInfo;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * A message on the channel. The protocol is level-triggered: each message states what is or should be, and is
 * safe to repeat.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type", defaultImpl = Message.Unknown.class)
public sealed interface Message {
    /** Changes only when an older peer could no longer take part. New fields and messages do not change it. */
    int VERSION = 1;

    /**
     * Agent, first: who is calling.
     *
     * @param instance tells an agent that reconnects from a second one
     * @param clusterId the UID of the worker's kube-system namespace
     */
    record Hello(int version, String instance, String clusterId, String kubernetesVersion, String agentVersion)
            implements Message {
        public Hello {
            Objects.requireNonNull(instance, "instance");
            // These go into a status, which the hub would refuse whole if one were huge.
            clusterId = Text.oneLine(Objects.requireNonNull(clusterId, "clusterId"));
            kubernetesVersion = Text.oneLine(Objects.requireNonNullElse(kubernetesVersion, ""));
            agentVersion = Text.oneLine(Objects.requireNonNullElse(agentVersion, ""));
        }
    }

    /**
     * Manager: the session is accepted.
     *
     * @param epoch grows with each leader of the hub; a worker obeys none older than the newest it has seen
     */
    record Welcome(String origin, long epoch) implements Message {
        public Welcome {
            Objects.requireNonNull(origin, "origin");
        }
    }

    /** Manager: the kinds of job that users have described, in place of any sent before. */
    record Kinds(List<KindDescription> custom) implements Message {
        public Kinds {
            custom = Json.orEmpty(custom);
        }
    }

    /** Manager: the session is refused or over. */
    record Goodbye(Problem why) implements Message {
        public Goodbye {
            Objects.requireNonNull(why, "why");
        }
    }

    /** Agent: everything it knows. It replaces all earlier reports; only after it does the manager give orders. */
    record Inventory(KindSupport kinds, List<NodeInfo> nodes, List<AttemptReport> attempts, List<String> namespaces)
            implements Message {
        public Inventory {
            kinds = Objects.requireNonNullElse(kinds, KindSupport.NONE);
            namespaces = Json.orEmpty(namespaces);
            nodes = Json.orEmpty(nodes);
            attempts = Json.orEmpty(attempts);
        }
    }

    /** Agent: what changed. Nodes and attempts travel together, so a bound pod is counted exactly once. */
    record Delta(List<NodeInfo> nodes, List<String> removedNodes, List<AttemptReport> attempts) implements Message {
        public Delta {
            nodes = Json.orEmpty(nodes);
            removedNodes = Json.orEmpty(removedNodes);
            attempts = Json.orEmpty(attempts);
        }
    }

    /** Agent: the namespaces that can take a copy, in place of any sent before. None means that it cannot tell. */
    record Namespaces(List<String> names) implements Message {
        public Namespaces {
            names = Json.orEmpty(names);
        }
    }

    /** Agent: it cannot vouch for the worker, which counts as out of reach until the next inventory. */
    record Trouble(Problem why) implements Message {
        /** The reason goes into a condition, and the hub would refuse a status with a malformed one. */
        public Trouble {
            Objects.requireNonNull(why, "why");
            why = why.reason().matches("[A-Za-z][A-Za-z0-9]{0,127}") ? why : new Problem("Trouble", why.message());
        }
    }

    /**
     * Manager: this attempt should run, as this job.
     *
     * @param progress what the copy starts from. If there is any, the job is suspended, so an agent that does not know this
     *     field never runs it from the start.
     */
    record Assign(Attempt attempt, ObjectNode job, Progress progress) implements Message {
        public Assign {
            Objects.requireNonNull(attempt, "attempt");
            Objects.requireNonNull(job, "job");
            progress = Objects.requireNonNullElse(progress, Progress.NONE);
        }

        /** From the start. */
        public Assign(Attempt attempt, ObjectNode job) {
            this(attempt, job, Progress.NONE);
        }
    }

    /**
     * Manager: this attempt should be gone, pods included. The agent answers with a report in phase GONE.
     *
     * @param keepResult whether a copy that has already ended must stay, because the hub has not stored its result
     * @param storedProgress the copy's progress as far as the hub has stored it. A copy that has more is suspended, and stays
     *     until this includes it. Null if the hub has no use for the progress.
     */
    record Remove(
            Attempt attempt,
            String namespace,
            boolean keepResult,
            @Nullable Progress storedProgress) implements Message {
        public Remove {
            Objects.requireNonNull(attempt, "attempt");
            Objects.requireNonNull(namespace, "namespace");
        }

        /** While the hub has stored no progress. A job whose result is wanted may run again, so its progress is too. */
        public Remove(Attempt attempt, String namespace, boolean keepResult) {
            this(attempt, namespace, keepResult, keepResult ? Progress.NONE : null);
        }
    }

    /**
     * Manager: the hub has stored this attempt's result, and its copy is kept only for its logs. Anyone may delete the
     * copy from now on, and pods that still run are to be stopped.
     */
    record Release(Attempt attempt) implements Message {
        public Release {
            Objects.requireNonNull(attempt, "attempt");
        }
    }

    /**
     * Manager: send the log of this attempt's pods. A stream lasts no longer than its session.
     *
     * @param stream names it within the session
     * @param credit as in a first {@link LogCredit}
     */
    record LogOpen(long stream, Attempt attempt, String namespace, LogQuery query, LogFocus focus, long credit)
            implements Message {
        /** In one session at a time. */
        public static final int MAX_STREAMS = 80;

        public LogOpen {
            Objects.requireNonNull(attempt, "attempt");
            Objects.requireNonNull(namespace, "namespace");
            Objects.requireNonNull(query, "query");
            focus = Objects.requireNonNullElse(focus, LogFocus.NONE);
        }
    }

    /** Manager: a frame may be sent as long as the costs of all earlier ones add up to less than this. */
    record LogCredit(long stream, long upTo) implements Message {}

    /** Manager: the attempt is over, so the stream ends once the pods that are there have been read. */
    record LogFinish(long stream) implements Message {}

    /** Manager: nobody reads this stream any more. */
    record LogCancel(long stream) implements Message {}

    /** Agent: the next frame of a stream. Unlike every other message, it must not be repeated. */
    record LogPart(long stream, LogFrame frame) implements Message {
        public LogPart {
            Objects.requireNonNull(frame, "frame");
        }
    }

    /** Either side, when it has had nothing else to say. */
    record Heartbeat() implements Message {}

    /** A message that this release has no use for. It is ignored. */
    record Unknown() implements Message {}
}
