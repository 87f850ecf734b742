package io.surgepool.internal.route;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An immutable hash map from path segments to values, whose lookup needs no substring. */
final class SegmentMap<V> {
    private record Entry<V>(String segment, int hash, V value) {}

    private final @Nullable Entry<V>[] table;

    @SuppressWarnings("unchecked")
    SegmentMap(Map<String, V> values) {
        // At most half full, so that linear probing ends soon.
        table = (Entry<V>[]) new Entry<?>[Math.max(1, Integer.highestOneBit(values.size()) * 4)];
        values.forEach((segment, value) -> {
            int index = getFirstIndex(segment.hashCode());
            while (table[index] != null) {
                index = (index + 1) & (table.length - 1);
            }
            table[index] = new Entry<>(segment, segment.hashCode(), value);
        });
    }

    /** Returns the index of the first slash at or after {@code start}, or the length of {@code path}. */
    static int findSegmentEnd(String path, int start) {
        int end = path.indexOf('/', start);
        return end < 0 ? path.length() : end;
    }

    @Nullable
    V get(String path, int start, int end) {
        if (table.length == 1) {
            return null;
        }
        int hash = 0;
        for (int index = start; index < end; index++) {
            hash = 31 * hash + path.charAt(index);
        }
        for (int index = getFirstIndex(hash); ; index = (index + 1) & (table.length - 1)) {
            Entry<V> entry = table[index];
            if (entry == null) {
                return null;
            }
            if (entry.hash == hash && entry.segment.length() == end - start && path.startsWith(entry.segment, start)) {
                return entry.value;
            }
        }
    }

    /** Returns a mutable copy. */
    Map<String, V> toMap() {
        Map<String, V> values = new LinkedHashMap<>();
        for (Entry<V> entry : table) {
            if (entry != null) {
                values.put(entry.segment, entry.value);
            }
        }
        return values;
    }

    private int getFirstIndex(int hash) {
        return ((hash * 0x9E3779B9) >>> 8) & (table.length - 1);
    }
}
