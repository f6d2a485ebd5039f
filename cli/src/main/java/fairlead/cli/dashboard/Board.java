package fairlead.cli.dashboard;

import fairlead.api.Json;
import fairlead.cli.limits.CliLimits;
import java.time.Instant;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/**
 * The latest row of every object, and for each tab the keys that it has not been sent yet. No message is queued: a row
 * that changes a hundred times while a tab is slow is sent once, as it then is.
 */
final class Board {

    private record Key(Source source, String name) {}

    private final Map<Key, Row> rows = new HashMap<>();
    private final Map<Source, SourceStatus> statuses = new EnumMap<>(Source.class);
    private final Set<Tab> tabs = new HashSet<>();

    Board() {
        List.of(Source.values()).forEach(source -> statuses.put(source, SourceStatus.LOADING));
    }

    synchronized void put(Source source, Row row) {
        Key key = new Key(source, row.key());
        if (!row.equals(rows.put(key, row))) {
            tabs.forEach(tab -> tab.note(key));
        }
    }

    synchronized void remove(Source source, String name) {
        Key key = new Key(source, name);
        if (rows.remove(key) != null) {
            tabs.forEach(tab -> tab.note(key));
        }
    }

    /** Replaces all of a source's rows. Tabs are sent only the differences. */
    synchronized void replace(Source source, Collection<Row> listed) {
        Set<String> names = listed.stream().map(Row::key).collect(Collectors.toSet());
        rows.keySet().stream()
                .filter(key -> key.source() == source && !names.contains(key.name()))
                .toList()
                .forEach(key -> remove(source, key.name()));
        listed.forEach(row -> put(source, row));
    }

    synchronized void mark(Source source, SourceStatus status) {
        if (!status.equals(statuses.put(source, status))) {
            tabs.forEach(tab -> tab.statusesChanged = true);
        }
    }

    synchronized Optional<Row> job(String name) {
        return Optional.ofNullable(rows.get(new Key(Source.JOBS, name)));
    }

    synchronized Tab open() {
        Tab tab = new Tab();
        tab.startOver();
        tabs.add(tab);
        return tab;
    }

    synchronized int openTabs() {
        return tabs.size();
    }

    final class Tab {
        private final Set<Key> unsent = new LinkedHashSet<>();
        private boolean reset;
        private boolean statusesChanged;
        private int quietTicks;

        private Tab() {}

        /** Enough ticks without a message make a heartbeat due. */
        void tick() {
            synchronized (Board.this) {
                quietTicks++;
            }
        }

        boolean hasUnsent() {
            synchronized (Board.this) {
                return reset || statusesChanged || !unsent.isEmpty() || quietTicks >= CliLimits.TICKS_PER_HEARTBEAT;
            }
        }

        /** The next message, which is a heartbeat if nothing has changed. After {@code reset} the tab forgets what it had. */
        ObjectNode next(Instant now) {
            synchronized (Board.this) {
                ObjectNode message =
                        Json.object().put("now", now.toEpochMilli()).put("reset", reset);
                ObjectNode sources = message.putObject("sources");
                statuses.forEach((source, status) -> sources.set(source.id, Json.tree(status)));
                ObjectNode put = message.putObject("put");
                ObjectNode drop = message.putObject("drop");
                Iterator<Key> keys = unsent.iterator();
                for (int sent = 0; sent < CliLimits.ROWS_PER_MESSAGE && keys.hasNext(); sent++) {
                    Key key = keys.next();
                    keys.remove();
                    Row row = rows.get(key);
                    if (row == null) {
                        drop.withArrayProperty(key.source().id).add(key.name());
                    } else {
                        put.withArrayProperty(key.source().id).addRawValue(new RawValue(row.summary()));
                    }
                }
                reset = false;
                statusesChanged = false;
                quietTicks = 0;
                return message.put("more", !unsent.isEmpty());
            }
        }

        void close() {
            synchronized (Board.this) {
                tabs.remove(this);
            }
        }

        /** The keys of objects that came and went would pile up for ever behind a tab that has stopped reading. */
        private void note(Key key) {
            unsent.add(key);
            if (unsent.size() > 2 * rows.size() + CliLimits.ROWS_PER_MESSAGE) {
                startOver();
            }
        }

        private void startOver() {
            unsent.clear();
            unsent.addAll(rows.keySet());
            reset = true;
        }
    }
}
