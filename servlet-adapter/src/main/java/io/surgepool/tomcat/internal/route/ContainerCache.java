package io.surgepool.tomcat.internal.route;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.catalina.Container;
import org.apache.catalina.ContainerEvent;
import org.apache.catalina.ContainerListener;
import org.jspecify.annotations.Nullable;

/**
 * A value derived from Tomcat's containers, which the first reader after a change rebuilds. It is current while its
 * version equals {@code version}, so a change during a build is not lost. Events take no lock.
 */
abstract class ContainerCache<T> implements ContainerListener {
    private record Versioned<T>(int version, T value) {}

    private final AtomicInteger version = new AtomicInteger();
    private volatile @Nullable Versioned<T> cached;

    /** Calls {@link #observe} on each container before reading it. */
    abstract T buildValue();

    abstract boolean isInvalidatedBy(String eventType);

    final T getValue() {
        Versioned<T> current = cached;
        return current != null && current.version == version.get() ? current.value : rebuildValue();
    }

    private synchronized T rebuildValue() {
        int expectedVersion = version.get();
        Versioned<T> current = cached;
        if (current == null || current.version != expectedVersion) {
            current = new Versioned<>(expectedVersion, buildValue());
            cached = current;
        }
        return current.value;
    }

    final void observe(Container container) {
        if (!Arrays.asList(container.findContainerListeners()).contains(this)) {
            container.addContainerListener(this);
        }
    }

    /** Also drops the value, which may refer to an undeployed application. */
    final void invalidate() {
        version.incrementAndGet();
        cached = null;
    }

    @Override
    public final void containerEvent(ContainerEvent event) {
        if (isInvalidatedBy(event.getType())) {
            invalidate();
        }
    }
}
