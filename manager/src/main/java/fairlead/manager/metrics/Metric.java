package fairlead.manager.metrics;

import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** A family of series, under the name that Prometheus sees. A histogram's {@code buckets} are in seconds. */
record Metric(String name, Type type, String help, List<String> labels, List<Double> buckets) {
    enum Type {
        GAUGE,
        COUNTER,
        HISTOGRAM
    }

    static Metric gauge(String name, String help, String... labels) {
        return new Metric(name, Type.GAUGE, help, List.of(labels), List.of());
    }

    static Metric counter(String name, String help, String... labels) {
        return new Metric(name, Type.COUNTER, help, List.of(labels), List.of());
    }

    static Metric histogram(String name, List<Double> buckets, String help, String... labels) {
        return new Metric(name, Type.HISTOGRAM, help, List.of(labels), buckets);
    }

    static List<Double> doubling(double first, int count) {
        return DoubleStream.iterate(first, bound -> bound * 2)
                .limit(count)
                .boxed()
                .toList();
    }

    /** Kueue's buckets for waiting: 1, 2.5, 5, 10 and so on. */
    static List<Double> waits(int count) {
        return Stream.concat(Stream.of(1.0), doubling(2.5, count - 1).stream()).toList();
    }

    /** Kueue's twin of a metric whose first label is the ClusterQueue. */
    Metric byLocalQueue() {
        return new Metric(
                name.replaceFirst("^kueue_", "kueue_local_queue_"),
                type,
                help,
                Stream.concat(Stream.of("name", "namespace"), labels.stream().skip(1))
                        .toList(),
                buckets.subList(0, Math.min(buckets.size(), 14)));
    }

    /** How many series one set of labels brings: a histogram adds +Inf, a sum, a count and a maximum. */
    int width() {
        return type == Type.HISTOGRAM ? buckets.size() + 4 : 1;
    }

    boolean isKueues() {
        return !name.startsWith("fairlead_");
    }
}
