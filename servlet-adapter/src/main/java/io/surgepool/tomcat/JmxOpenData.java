package io.surgepool.tomcat;

import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RouteStatistics;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import javax.management.openmbean.TabularType;

/** Converts request statistics to JMX open types, which a remote client reads without Surgepool's classes. */
final class JmxOpenData {
    private record Item<S>(String name, OpenType<?> type, Function<S, Object> getter) {}

    private record Converter<S>(CompositeType type, List<Item<S>> items) {
        static <S> Converter<S> create(String typeName, List<Item<S>> items) {
            String[] names = items.stream().map(Item::name).toArray(String[]::new);
            OpenType<?>[] types = items.stream().map(Item::type).toArray(OpenType<?>[]::new);
            return new Converter<>(construct(() -> new CompositeType(typeName, typeName, names, names, types)), items);
        }

        CompositeData convert(S source) {
            String[] names = items.stream().map(Item::name).toArray(String[]::new);
            Object[] values =
                    items.stream().map(item -> item.getter.apply(source)).toArray();
            return construct(() -> new CompositeDataSupport(type, names, values));
        }
    }

    private interface OpenDataConstructor<T> {
        T construct() throws OpenDataException;
    }

    private static final Converter<Map<RejectionReason, Long>> REJECTIONS = Converter.create(
            "Rejections",
            Arrays.stream(RejectionReason.values())
                    .map(reason -> new Item<Map<RejectionReason, Long>>(
                            reason.getLabel(), SimpleType.LONG, counts -> counts.getOrDefault(reason, 0L)))
                    .toList());

    private static final Converter<RouteStatistics> ROUTE = Converter.create(
            "Route",
            List.of(
                    new Item<>("context", SimpleType.STRING, RouteStatistics::application),
                    new Item<>("method", SimpleType.STRING, RouteStatistics::method),
                    new Item<>("route", SimpleType.STRING, RouteStatistics::template),
                    new Item<>("running", SimpleType.INTEGER, RouteStatistics::running),
                    new Item<>("waiting", SimpleType.INTEGER, RouteStatistics::waiting),
                    new Item<>("limit", SimpleType.INTEGER, RouteStatistics::limit),
                    new Item<>(
                            "limitSource",
                            SimpleType.STRING,
                            route -> route.limitSource().name().toLowerCase(Locale.ROOT)),
                    new Item<>(
                            "oldestRunningMillis",
                            SimpleType.LONG,
                            route -> route.oldestRunning().toMillis()),
                    new Item<>("completed", SimpleType.LONG, RouteStatistics::completed),
                    new Item<>("rejected", REJECTIONS.type, route -> convertRejections(route.rejected()))));

    private static final TabularType ROUTES = construct(
            () -> new TabularType("Routes", "Routes", ROUTE.type, new String[] {"context", "method", "route"}));

    private JmxOpenData() {}

    static CompositeData convertRejections(Map<RejectionReason, Long> counts) {
        return REJECTIONS.convert(counts);
    }

    static TabularData convertRoutes(List<RouteStatistics> routes) {
        TabularData table = new TabularDataSupport(ROUTES);
        routes.forEach(route -> table.put(ROUTE.convert(route)));
        return table;
    }

    private static <T> T construct(OpenDataConstructor<T> constructor) {
        try {
            return constructor.construct();
        } catch (OpenDataException e) {
            throw new IllegalStateException("An item does not match its JMX open type", e);
        }
    }
}
