package fairlead.agent.core.removal;

import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.removal.ChildJobs.Search;
import fairlead.api.Json;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds and deletes the child jobs that a deleted copy has left. The garbage collector would reach them too, but until
 * it has they can start pods, so an attempt is not gone before a list shows none.
 */
final class ChildJobSweep {
    private final Deque<Search> searches;
    private final Map<String, String> labels;
    private final Deque<Meta> toDelete = new ArrayDeque<>();

    private String nextPage = "";
    private @Nullable String lastFound;

    ChildJobSweep(List<Search> searches, Map<String, String> labels) {
        this.searches = new ArrayDeque<>(searches);
        this.labels = labels;
    }

    boolean isDone() {
        return searches.isEmpty();
    }

    /** The kind and key of a child that the last list showed. */
    Optional<String> lastFound() {
        return Optional.ofNullable(lastFound);
    }

    Optional<Exchange> next() {
        Search search = searches.peek();
        if (search == null) {
            return Optional.empty();
        }
        Meta child = toDelete.peek();
        if (child != null) {
            return Optional.of(new Exchange(
                    Request.delete(search.kind().type(), child.key(), child.uid()), (reply, now) -> deleted(reply)));
        }
        Request list = nextPage.isEmpty() ? search.request() : search.request().with("continue", nextPage);
        return Optional.of(new Exchange(list, (reply, now) -> listed(search, reply)));
    }

    private boolean deleted(Reply reply) {
        toDelete.remove();
        return reply instanceof Reply.Ok || reply.isNotFound();
    }

    /** A search that finds a child starts again from its first page, until it finds none. */
    private boolean listed(Search search, Reply reply) {
        nextPage = "";
        if (!(reply instanceof Reply.Ok ok)) {
            // A kind whose CRD has gone has no objects.
            return reply.isNotFound() && searches.remove(search);
        }
        List<Meta> children = ok.body()
                .path("items")
                .valueStream()
                .filter(object -> ChildJobs.isChild(search.kind(), object, labels))
                .map(Meta::of)
                .toList();
        if (children.isEmpty()) {
            lastFound = null;
            nextPage = Json.text(ok.body().at("/metadata/continue"));
            return !nextPage.isEmpty() || searches.remove(search);
        }
        lastFound = search.kind().type().kind() + " " + children.get(0).key();
        children.stream().filter(Removal::needsDeleting).forEach(toDelete::add);
        return !toDelete.isEmpty();
    }
}
