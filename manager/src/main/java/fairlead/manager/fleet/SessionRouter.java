package fairlead.manager.fleet;

import fairlead.api.Problem;
import fairlead.api.protocol.Message;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import fairlead.runtime.socket.Peer;
import fairlead.runtime.socket.Tunnels;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Connects peers to the core, which decides who gets a session. Use from one Vert.x context. */
public final class SessionRouter {
    private static final class Session {
        final String cluster;
        final Link link;
        final Peer peer;
        final Outbox outbox;
        final Runnable onWelcome;
        final LogChannel logs;
        final Tunnels tunnels;

        @Nullable
        String farewell;

        boolean greeted;
        boolean welcomed;
        long reports;

        Session(String cluster, Link link, Peer peer, Outbox outbox, Tunnels tunnels, Runnable onWelcome) {
            this.tunnels = tunnels;
            this.cluster = cluster;
            this.link = link;
            this.peer = peer;
            this.outbox = outbox;
            this.onWelcome = onWelcome;
            this.logs = new LogChannel(cluster, peer::send);
        }
    }

    private final Vertx vertx;
    private final Consumer<Event> core;
    private final Supplier<Future<?>> coreCaughtUp;
    private final Map<Long, Session> open = new HashMap<>();
    private long lastId;
    private long lastTunnel;

    public SessionRouter(Vertx vertx, Consumer<Event> core, Supplier<Future<?>> coreCaughtUp) {
        this.vertx = vertx;
        this.core = core;
        this.coreCaughtUp = coreCaughtUp;
    }

    public void deliver(Effect.Send send) {
        Session session = open.get(send.session());
        if (session == null) {
            return;
        }
        session.outbox.send(send.message());
        if (send.message() instanceof Message.Goodbye) {
            session.peer.close();
        } else if (send.message() instanceof Message.Welcome) {
            session.welcomed = true;
            session.onWelcome.run();
        }
    }

    /** The log streams of the session that the core has welcomed for this cluster. */
    public Optional<LogChannel> logs(String cluster) {
        return welcomed(cluster).map(session -> session.logs);
    }

    /** Opens a tunnel with the order that is made for its id. Empty if the cluster has no session. */
    public Optional<Tunnels.Tunnel> openTunnel(String cluster, LongFunction<Message.TunnelOpen> order) {
        return welcomed(cluster).map(session -> {
            Tunnels.Tunnel tunnel = session.tunnels.add(++lastTunnel);
            session.peer.send(order.apply(lastTunnel));
            return tunnel;
        });
    }

    private Optional<Session> welcomed(String cluster) {
        return open.values().stream()
                .filter(session -> session.welcomed && session.cluster.equals(cluster))
                .findAny();
    }

    /** Takes a peer that has proved that it speaks for this cluster. */
    void accept(String cluster, Link link, Peer peer, Runnable onWelcome) {
        long id = ++lastId;
        Outbox outbox =
                new Outbox(peer, task -> vertx.setTimer(Timeouts.LARGE_JOBS_TURN.toMillis(), timer -> task.run()));
        Session session =
                new Session(cluster, link, peer, outbox, new Tunnels(vertx.getOrCreateContext(), peer), onWelcome);
        open.put(id, session);
        vertx.setTimer(Timeouts.AGENT_GREETING.toMillis(), timer -> {
            if (!session.greeted) {
                peer.close();
            }
        });
        peer.listen(message -> heard(id, session, message), why -> {
            open.remove(id);
            outbox.forgetWaiting();
            String cause = Objects.requireNonNullElse(session.farewell, why);
            session.logs.closed(cause);
            session.tunnels.closeAll(
                    new Problem("LinkBroken", "The link to the hub broke: %s. Try again.".formatted(cause)));
            core.accept(new Event.Closed(id, cause));
        });
    }

    boolean hasAgent(String cluster) {
        return agents(cluster).stream().anyMatch(session -> session.welcomed);
    }

    void dismissAgents(String cluster, Problem why) {
        agents(cluster).forEach(session -> dismiss(session, why));
    }

    public void dismissAll(Problem why) {
        List.copyOf(open.values()).forEach(session -> dismiss(session, why));
    }

    private static void dismiss(Session session, Problem why) {
        // The core quotes the farewell inside a longer sentence.
        session.farewell = why.message().replaceAll("\\.$", "");
        session.peer.send(new Message.Goodbye(why));
        session.peer.close();
    }

    private List<Session> agents(String cluster) {
        return open.values().stream()
                .filter(session -> session.link == Link.AGENT && session.cluster.equals(cluster))
                .toList();
    }

    private void heard(long id, Session session, Message message) {
        if (!session.greeted && message instanceof Message.Hello hello) {
            session.greeted = true;
            core.accept(new Event.Greeted(id, session.cluster, session.link, hello));
        } else if (message instanceof Message.LogPart part) {
            session.logs.heard(part);
        } else if (message instanceof Message.OfTunnel ofTunnel) {
            session.tunnels.heard(ofTunnel);
        } else if (session.welcomed && !(message instanceof Message.Heartbeat || message instanceof Message.Unknown)) {
            core.accept(new Event.Heard(id, message));
            session.outbox.heard(message);
            if (++session.reports % Thresholds.MAX_UNPROCESSED_REPORTS == 0) {
                session.peer.pauseUntil(coreCaughtUp.get());
            }
        }
    }
}
