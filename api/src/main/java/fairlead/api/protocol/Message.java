package fairlead.api.protocol;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.devices.DeviceModel;
import fairlead.api.elastic.SizeOrder;
import fairlead.api.inspect.PodRequest;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Syntax;
import fairlead.api.logs.LogFocus;
import fairlead.api.logs.LogFrame;
import fairlead.api.logs.LogQuery;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.review.FollowedObject;
import fairlead.api.review.Review;
import fairlead.api.review.ReviewRequest;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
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
     * From the agent, as its first message: who is connecting.
     *
     * @param instance identifies the agent's process, to tell a reconnect from a second agent
     * @param clusterId the UID of the worker's kube-system namespace
     */
    record Hello(int version, String instance, String clusterId, String kubernetesVersion, String agentVersion)
            implements Message {
        public Hello {
            Objects.requireNonNull(instance, "instance");
            // These fields go into the WorkerCluster's status, which the hub would refuse if one were huge.
            clusterId = Text.oneLine(Objects.requireNonNull(clusterId, "clusterId"));
            kubernetesVersion = Text.oneLine(Objects.requireNonNullElse(kubernetesVersion, ""));
            agentVersion = Text.oneLine(Objects.requireNonNullElse(agentVersion, ""));
        }
    }

    /**
     * From the manager: the session is accepted.
     *
     * @param epoch grows with each leader of the hub; an agent refuses an epoch lower than the highest that it has seen
     * @param reviews whether the manager asks for reviews, and so knows of nodes that take no pods
     */
    record Welcome(
            String origin,
            long epoch,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean reviews) implements Message {
        public Welcome {
            Objects.requireNonNull(origin, "origin");
        }
    }

    /** From the manager: the user-described kinds of job. Replaces the previous list. */
    record Kinds(List<KindDescription> custom) implements Message {
        public Kinds {
            custom = Json.orEmpty(custom);
        }
    }

    /** From the manager: the session is refused or over. */
    record Goodbye(Problem why) implements Message {
        public Goodbye {
            Objects.requireNonNull(why, "why");
        }
    }

    /**
     * From the agent: its whole state, which replaces all earlier reports. The manager sends no order before this.
     *
     * @param reviews whether the agent answers an {@link OpenReview}
     */
    record Inventory(
            KindSupport kinds,
            List<NodeInfo> nodes,
            List<AttemptReport> attempts,
            List<String> namespaces,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean reviews)
            implements Message {
        /** From an agent that reviews nothing. */
        public Inventory(
                KindSupport kinds, List<NodeInfo> nodes, List<AttemptReport> attempts, List<String> namespaces) {
            this(kinds, nodes, attempts, namespaces, false);
        }

        public Inventory {
            kinds = Objects.requireNonNullElse(kinds, KindSupport.NONE);
            namespaces = Json.orEmpty(namespaces);
            nodes = Json.orEmpty(nodes);
            attempts = Json.orEmpty(attempts);
        }
    }

    /** From the agent: what changed. Nodes and attempts travel together, so a bound pod is counted exactly once. */
    record Delta(List<NodeInfo> nodes, List<String> removedNodes, List<AttemptReport> attempts) implements Message {
        public Delta {
            nodes = Json.orEmpty(nodes);
            removedNodes = Json.orEmpty(removedNodes);
            attempts = Json.orEmpty(attempts);
        }
    }

    /** From the agent: the namespaces that can take a copy. Replaces the previous list; empty means unknown. */
    record Namespaces(List<String> names) implements Message {
        public Namespaces {
            names = Json.orEmpty(names);
        }
    }

    /** From the agent: its devices that consume counters, by which jobs may be charged. Replaces the previous list. */
    record DeviceModels(List<DeviceModel> models) implements Message {}

    /** From the agent: its view is unreliable, so the worker counts as unreachable until the next inventory. */
    record Trouble(Problem why) implements Message {
        /** The reason goes into a condition, and the hub refuses a status whose reason is malformed. */
        public Trouble {
            Objects.requireNonNull(why, "why");
            why = Syntax.CONDITION_REASON.matches(why.reason()) ? why : new Problem("Trouble", why.message());
        }
    }

    /**
     * From the manager: look at these pods afresh and answer, and answer again whenever the answer changes. An inventory
     * closes every review.
     */
    record OpenReview(String id, ReviewRequest request) implements Message {
        public OpenReview {
            Objects.requireNonNull(id, "id");
            Objects.requireNonNull(request, "request");
        }
    }

    /** From the manager: no job needs this review any more. */
    record CloseReview(String id) implements Message {
        public CloseReview {
            Objects.requireNonNull(id, "id");
        }
    }

    /** From the agent. It follows the delta that reports the pods and quotas which the answer refers to. */
    record Reviewed(String id, Review review) implements Message {
        public Reviewed {
            Objects.requireNonNull(id, "id");
            Objects.requireNonNull(review, "review");
        }
    }

    /**
     * From the agent: what the worker's owner should know. Replaces the previous notices.
     *
     * @param denied the requests for reviews that the agent's account may not make
     * @param suspending the namespaces in which another queueing system takes hold of new jobs
     * @param uncreated why namespaces, or objects that follow jobs, could not be created
     */
    record Notices(
            List<String> denied,
            List<String> suspending,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> uncreated)
            implements Message {
        public static final Notices NONE = new Notices(List.of(), List.of(), List.of());
    }

    /** From the manager: the namespaces that have a queue to this worker, and that it lacks. Replaces the previous list. */
    record WantedNamespaces(List<String> names) implements Message {}

    /**
     * From the agent: read this object from the hub now. The manager does so only for a job that it has sent to this worker.
     *
     * @param heldVersion of the worker's copy of the object; empty if it has none
     */
    record Fetch(long id, FollowedObject object, String heldVersion) implements Message {
        public Fetch {
            Objects.requireNonNull(object, "object");
            Objects.requireNonNull(heldVersion, "heldVersion");
        }
    }

    /** From the manager: the answer to the {@link Fetch} with this id. */
    record Fetched(long id, HubObject answer) implements Message {
        public Fetched {
            Objects.requireNonNull(answer, "answer");
        }
    }

    /** From the manager: this object may have changed on the hub. */
    record Outdated(FollowedObject object) implements Message {
        public Outdated {
            Objects.requireNonNull(object, "object");
        }
    }

    /**
     * From the manager: this attempt should run, as this job.
     *
     * @param progress what the copy starts from. If there is any, the job is suspended, so an agent that does not know
     *     this field never runs it from the start.
     */
    record Assign(Attempt attempt, ObjectNode job, Progress progress) implements Message {
        public Assign {
            Objects.requireNonNull(attempt, "attempt");
            Objects.requireNonNull(job, "job");
            progress = Objects.requireNonNullElse(progress, Progress.NONE);
        }
    }

    /**
     * From the manager: this attempt's copy should have these values in the fields that may change while it runs.
     *
     * @param job a job that has only those fields; one that it lacks is removed from the copy
     * @param size present for an elastic job
     */
    record Amend(Attempt attempt, ObjectNode job, @Nullable SizeOrder size) implements Message {
        public Amend(Attempt attempt, ObjectNode job) {
            this(attempt, job, null);
        }

        public Amend {
            Objects.requireNonNull(attempt, "attempt");
            Objects.requireNonNull(job, "job");
        }
    }

    /**
     * From the manager: delete this attempt, pods included. The agent answers with a report in phase GONE.
     *
     * @param keepResult whether a copy that has already ended must stay, because the hub has not stored its result
     * @param storedProgress the progress that the hub has stored. A copy that has more is suspended, and kept until a
     *     later Remove includes all of it. Null if the hub does not need the progress. With progress and without
     *     {@code keepResult}, the copy has failed with a node, and another attempt follows.
     * @param storedMembers for a pod group, the ids of the reported members whose results the hub has stored
     */
    record Remove(
            Attempt attempt,
            String namespace,
            boolean keepResult,
            @Nullable Progress storedProgress,
            List<String> storedMembers)
            implements Message {
        public Remove {
            Objects.requireNonNull(attempt, "attempt");
            Objects.requireNonNull(namespace, "namespace");
        }

        public Remove(Attempt attempt, String namespace, boolean keepResult, @Nullable Progress storedProgress) {
            this(attempt, namespace, keepResult, storedProgress, List.of());
        }

        /** For an attempt with no stored progress. If the result is wanted, so is the progress, for a rerun. */
        public Remove(Attempt attempt, String namespace, boolean keepResult) {
            this(attempt, namespace, keepResult, keepResult ? Progress.NONE : null);
        }
    }

    /**
     * From the manager: the hub has stored this attempt's result. The agent removes the copy's finalizer and stops any
     * pods that still run. The copy stays only for its logs.
     */
    record Release(Attempt attempt) implements Message {
        public Release {
            Objects.requireNonNull(attempt, "attempt");
        }
    }

    /**
     * From the manager: stream the log of this attempt's pods. A stream ends with its session.
     *
     * @param stream the stream's id within the session
     * @param credit the initial credit; see {@link LogCredit}
     */
    record LogOpen(long stream, Attempt attempt, String namespace, LogQuery query, LogFocus focus, long credit)
            implements Message {
        /** The most streams that one session may have open. */
        public static final int MAX_STREAMS = 80;

        public LogOpen {
            Objects.requireNonNull(attempt, "attempt");
            Objects.requireNonNull(namespace, "namespace");
            Objects.requireNonNull(query, "query");
            focus = Objects.requireNonNullElse(focus, LogFocus.NONE);
        }
    }

    /** From the manager: the agent may send a frame while the cost of all earlier frames is below {@code upTo}. */
    record LogCredit(long stream, long upTo) implements Message {}

    /** From the manager: the attempt is over, so the stream ends once the existing pods have been read. */
    record LogFinish(long stream) implements Message {}

    /** From the manager: nobody reads this stream any more. */
    record LogCancel(long stream) implements Message {}

    /** From the agent: the next frame of a stream. Unlike every other message, it must not be repeated. */
    record LogPart(long stream, LogFrame frame) implements Message {
        public LogPart {
            Objects.requireNonNull(frame, "frame");
        }
    }

    /** One of the messages of a tunnel, which carries one user's request for a job's pods. None may be repeated. */
    sealed interface OfTunnel {
        /** The tunnel's id within the session. */
        long tunnel();
    }

    /**
     * From the manager: carry out this request on the attempt's pods. The agent acknowledges it at once.
     *
     * @param cluster the name by which the hub knows the worker
     * @param user who asks, for the agent's log
     */
    record TunnelOpen(
            long tunnel,
            Attempt attempt,
            String namespace,
            String cluster,
            String user,
            LogFocus focus,
            PodRequest request)
            implements Message, OfTunnel {
        public TunnelOpen {
            Stream.of(attempt, namespace, cluster, user, focus, request).forEach(Objects::requireNonNull);
        }
    }

    /** From the agent: frames may flow. */
    record TunnelOpened(long tunnel) implements Message, OfTunnel {}

    /** From either side: one WebSocket message, or a part of an answer, in Base64. */
    record TunnelFrame(long tunnel, String data) implements Message, OfTunnel {
        public TunnelFrame {
            Objects.requireNonNull(data, "data");
        }
    }

    /** From either side: frames of this cost in all have been passed on, and take no more memory. */
    record TunnelAck(long tunnel, long passedOn) implements Message, OfTunnel {}

    /** From either side: no frame follows, and none is wanted. {@code why} is null unless that is a fault. */
    record TunnelClose(long tunnel, @Nullable Problem why) implements Message, OfTunnel {}

    /** From either side, when it has sent nothing else for a while. */
    record Heartbeat() implements Message {}

    /** A message that this release has no use for. It is ignored. */
    record Unknown() implements Message {}
}
