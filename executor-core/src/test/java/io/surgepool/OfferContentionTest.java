package io.surgepool;

import static io.surgepool.internal.queue.ChunkedTaskQueue.CHUNK_SIZE;
import static io.surgepool.internal.queue.ChunkedTaskQueue.NO_LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.queue.ChunkedTaskQueue.Outcome;
import org.junit.jupiter.api.Test;

/** An offer that loses its slot retries, on a queue that may have changed in any way. */
class OfferContentionTest {
    private final ChunkedTaskQueue queue = new ChunkedTaskQueue();
    private final Runnable own = new NamedTask("own");
    private final Runnable competitor = new NamedTask("rival");
    private int collisions;

    @Test
    void retriedOfferFollowsConcurrentOffers() {
        Outcome outcome = offerWithContention(NO_LIMIT, () -> {
            offerCompetitors(3 * CHUNK_SIZE);
            takeCompetitors(2 * CHUNK_SIZE);
        });

        assertThat(outcome).isEqualTo(Outcome.ACCEPTED);
        takeCompetitors(CHUNK_SIZE + 1);
        assertThat(queue.take(null)).isSameAs(own);
        assertThat(queue.hasTask()).isFalse();
    }

    @Test
    void retriedOfferRechecksTheLimit() {
        assertThat(offerWithContention(2, () -> offerCompetitors(1))).isEqualTo(Outcome.FULL);
        assertThat(queue.getEnqueuedCount()).isEqualTo(2);
    }

    @Test
    void retriedOfferDetectsClose() {
        assertThat(offerWithContention(NO_LIMIT, queue::close)).isEqualTo(Outcome.CLOSED);
        assertThat(queue.getEnqueuedCount()).isOne();
    }

    private Outcome offerWithContention(long limit, Runnable concurrentAction) {
        // The clock is read between finding a slot empty and filling it.
        Outcome outcome = queue.offer(own, limit, index -> {
            if (index == 0) {
                collisions++;
                offerCompetitors(1);
                concurrentAction.run();
            }
            return 0;
        });
        assertThat(collisions).isOne();
        return outcome;
    }

    private void offerCompetitors(int count) {
        for (int i = 0; i < count; i++) {
            assertThat(queue.offer(competitor, NO_LIMIT, _ -> 0)).isEqualTo(Outcome.ACCEPTED);
        }
    }

    private void takeCompetitors(int count) {
        for (int i = 0; i < count; i++) {
            assertThat(queue.take(null)).isSameAs(competitor);
        }
    }
}
