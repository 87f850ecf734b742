package io.surgepool;

import com.google.common.collect.testing.QueueTestSuiteBuilder;
import com.google.common.collect.testing.SampleElements;
import com.google.common.collect.testing.TestQueueGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** guava-testlib's checks of {@link Queue}, on a detached queue and on one in a pool whose only thread is busy. */
class GuavaQueueSuiteTest extends PoolTestBase {

    @TestFactory
    DynamicNode detachedQueue() {
        return createSuite(TaskQueue::new);
    }

    @TestFactory
    DynamicNode queueOfAPool() {
        SurgeExecutor pool = start(newBuilder(0, 1).taskDecorator(task -> () -> task.run()));
        BlockingTask.occupyThreads(pool, 1);
        AtomicInteger partitions = new AtomicInteger();
        return createSuite(() -> SurgeExecutor.builder()
                .name("partition " + partitions.incrementAndGet())
                .buildPartitionOf(pool)
                .getQueue());
    }

    private static DynamicNode createSuite(Supplier<TaskQueue> queues) {
        return toNode(QueueTestSuiteBuilder.using(new Generator(queues))
                .named("TaskQueue")
                .withFeatures(
                        CollectionSize.ANY,
                        CollectionFeature.GENERAL_PURPOSE,
                        CollectionFeature.KNOWN_ORDER,
                        CollectionFeature.ALLOWS_NULL_QUERIES)
                .createTestSuite());
    }

    @SuppressWarnings("JdkObsolete") // guava-testlib builds JUnit 3 suites.
    private static DynamicNode toNode(junit.framework.Test test) {
        if (test instanceof TestSuite suite) {
            return DynamicContainer.dynamicContainer(
                    suite.getName(), Collections.list(suite.tests()).stream().map(GuavaQueueSuiteTest::toNode));
        }
        TestCase single = (TestCase) test;
        return DynamicTest.dynamicTest(single.getName(), single::runBare);
    }

    private record Generator(Supplier<TaskQueue> queues) implements TestQueueGenerator<Runnable> {
        @Override
        public SampleElements<Runnable> samples() {
            return new SampleElements<>(
                    new NamedTask("a"), new NamedTask("b"), new NamedTask("c"), new NamedTask("d"), new NamedTask("e"));
        }

        @Override
        public Queue<Runnable> create(Object... elements) {
            TaskQueue queue = queues.get();
            Arrays.stream(elements).map(Runnable.class::cast).forEach(queue::add);
            return queue;
        }

        @Override
        public Runnable[] createArray(int length) {
            return new Runnable[length];
        }

        @Override
        public Iterable<Runnable> order(List<Runnable> inserted) {
            return inserted;
        }
    }
}
