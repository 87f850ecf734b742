package io.surgepool.internal.worker;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free stack of the idle workers. The most recent is woken first, so that those at the bottom time out.
 *
 * <p>A node references its thread while that waits. The thread that clears the reference, the worker itself or a
 * signaling thread, decides how the wait ends. Nodes are never reused, so the top has no ABA problem.
 */
public final class IdleWorkerStack {
    // An updater keeps each wait to one allocation. It is here so that the first wait initializes no static field.
    private static final AtomicReferenceFieldUpdater<Node, @Nullable Thread> WAITER =
            AtomicReferenceFieldUpdater.newUpdater(Node.class, Thread.class, "waiter");

    private final AtomicReference<@Nullable Node> top = new AtomicReference<>();

    static final class Node {
        volatile @Nullable Thread waiter = Thread.currentThread();
        private volatile @Nullable Node below;

        boolean isWaiting() {
            return waiter != null;
        }

        /** Ends the worker's own wait. Returns false if a signaling thread ended it first. */
        boolean tryCancel() {
            return claim() != null;
        }

        private @Nullable Thread claim() {
            return WAITER.getAndSet(this, null);
        }
    }

    Node push() {
        Node node = new Node();
        Node below;
        do {
            below = top.get();
            node.below = below;
        } while (!top.compareAndSet(below, node));
        return node;
    }

    /** Returns false only if no worker is idle. */
    boolean mayHaveWorker() {
        return top.get() != null;
    }

    /** Ends the wait of the most recently idle worker, if there is one. */
    boolean wakeOne() {
        for (Node node = top.get(); node != null; node = top.get()) {
            Thread waiter = top.compareAndSet(node, node.below) ? node.claim() : null;
            if (waiter != null) {
                if (waiter != Thread.currentThread()) {
                    LockSupport.unpark(waiter);
                }
                return true;
            }
        }
        return false;
    }

    /** Makes every idle worker compute its timeout again. */
    public void unparkAll() {
        for (Node node = top.get(); node != null; node = node.below) {
            LockSupport.unpark(node.waiter);
        }
    }

    /** Unlinks cancelled nodes. A race can leave one linked, but cannot lose a waiting one. */
    public void prune() {
        Node kept = top.get();
        while (kept != null) {
            Node next = kept.below;
            while (next != null && !next.isWaiting()) {
                next = next.below;
            }
            kept.below = next;
            kept = next;
        }
    }
}
