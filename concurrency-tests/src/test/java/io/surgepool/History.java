package io.surgepool;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;

/** The calls that threads made on a queue, to be checked for linearizability against a {@link QueueModel}. */
final class History {
    private final List<Call> calls = new ArrayList<>();
    private int clock;

    private record Call(String name, int startTime, int endTime, Object result, Function<QueueModel, Object> onModel) {
        @Override
        public String toString() {
            return name + "[" + startTime + ".." + endTime + "]=" + result;
        }
    }

    <T> T call(String name, Supplier<T> real, Function<QueueModel, Object> onModel) {
        int startTime = clock++;
        T result = real.get();
        calls.add(new Call(name, startTime, clock++, result, onModel));
        return result;
    }

    /** Returns whether some order that respects real time gives every call its result. */
    boolean isLinearizable(QueueModel start) {
        return hasLinearization(start, calls);
    }

    private static boolean hasLinearization(QueueModel model, List<Call> pending) {
        int firstEnd = pending.stream().mapToInt(Call::endTime).min().orElse(0);
        for (Call next : pending) {
            QueueModel after = model.copy();
            if (next.startTime < firstEnd && Objects.equals(next.onModel.apply(after), next.result)) {
                List<Call> rest = new ArrayList<>(pending);
                rest.remove(next);
                if (hasLinearization(after, rest)) {
                    return true;
                }
            }
        }
        return pending.isEmpty();
    }

    @Override
    public String toString() {
        return calls.toString();
    }
}
