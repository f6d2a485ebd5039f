package fairlead.manager.simulation.kubernetes;

import fairlead.api.Json;
import fairlead.api.kube.Change;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.engine.Fault;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.Lifetime;
import fairlead.manager.simulation.engine.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Fairlead's client for one API server, with its Lease. A request can land after the process that sent it has died. */
public final class Client {
    /** How long after it was sent a write can still land. */
    public static final Duration TIMEOUT = Duration.ofSeconds(12);

    private static final int SLOWEST_MILLIS = (int) TIMEOUT.toMillis() - 1;
    private static final Reply NO_ANSWER = new Reply.Unknown("no answer");

    private final Timeline time;
    private final Faults faults;
    private final ApiServer api;
    private final Actor actor;
    private Instant lastLanding = Instant.MIN;

    public Client(Timeline time, Faults faults, ApiServer api, Actor actor) {
        this.time = time;
        this.faults = faults;
        this.api = api;
        this.actor = actor;
    }

    /** Grants the Lease as early as it can be: the moment that the predecessor's last write has landed. */
    public void acquireLease(Lifetime holder, Runnable held) {
        time.at(lastLanding, holder.whileAlive(held));
    }

    public Informer watch(
            Lifetime watcher, ResourceType type, Predicate<JsonNode> selector, Consumer<Change> listener) {
        return new Informer(time, faults, api, watcher, type, selector, listener);
    }

    public void send(Lifetime sender, Request request, Consumer<Reply> onReply) {
        Consumer<Reply> answer = reply -> {
            if (!(reply instanceof Reply.Ok) || !request.writes()) {
                time.note(() -> "%s: %s hears of %s: %s"
                        .formatted(api.name(), actor, request, reply instanceof Reply.Ok ? "ok" : reply));
            }
            onReply.accept(reply);
        };
        if (faults.injects(Fault.REQUEST_THROTTLED, 0.05)) {
            sender.after(latency(), () -> answer.accept(new Reply.Refused(429, "too many requests")));
        } else if (faults.injects(Fault.REQUEST_LOST, 0.08)) {
            sender.after(time.chance(0.3) ? TIMEOUT : latency(), () -> answer.accept(NO_ANSWER));
        } else if (request.writes() && faults.injects(Fault.WRITE_LANDS_AFTER_ITS_ERROR, 0.1)) {
            sender.after(time.millis(1, 20), () -> answer.accept(NO_ANSWER));
            land(time.millis(21, SLOWEST_MILLIS), request, unheard -> {});
        } else {
            land(latency(), request, reply -> {
                Reply heard = faults.injects(Fault.REPLY_LOST, 0.08) ? NO_ANSWER : reply;
                sender.after(latency(), () -> answer.accept(heard));
            });
        }
    }

    private void land(Duration delay, Request request, Consumer<Reply> then) {
        // The body travels as text, so the server shares no node with the sender and reads numbers as a parser would.
        ObjectNode body = (ObjectNode) Json.MAPPER.readTree(request.body().toString());
        Instant landing = time.now().plus(delay);
        if (request.writes() && landing.isAfter(lastLanding)) {
            lastLanding = landing;
        }
        time.at(
                landing,
                () -> then.accept(api.serve(
                        actor,
                        new Request(request.verb(), request.type(), request.key(), body, request.parameters()))));
    }

    private Duration latency() {
        return time.millis(1, faults.injects(Fault.REQUEST_SLOW, 0.06) ? SLOWEST_MILLIS / 2 : 30);
    }
}
