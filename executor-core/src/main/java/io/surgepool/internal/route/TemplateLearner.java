package io.surgepool.internal.route;

import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * Learns the path templates below one servlet mapping, as a tree of segments.
 *
 * <p>A position in the tree is closed or open. While closed, each word there is a literal with its own routes. Too
 * many words open it: they are identifiers, or a scanner's guesses. An open position keeps as literals only the
 * application's constants and frequent words, and everything else shares one variable. It closes again when
 * unknown words stop arriving.
 *
 * <p>Keys are equal if their segments are, so evicting and relearning a node yields the same route. A known path takes
 * no lock and writes nothing. The lock is this object's monitor, and no holder blocks.
 */
public final class TemplateLearner {
    static final int MAX_NODE_COUNT = 2048;
    /** Words at a closed position, not counting constants. */
    static final int MAX_WORD_COUNT = 24;

    static final long IDLE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private static final int MAX_DEPTH = 10;
    private static final int MAX_FREQUENT_WORD_COUNT = 20;
    private static final long TIMESTAMP_RESOLUTION_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int REQUESTS_PER_SAMPLE = 8;
    private static final int SAMPLES_PER_WINDOW = 64;
    private static final int FREQUENT_SAMPLE_COUNT = SAMPLES_PER_WINDOW / 4;

    private final String application;
    private final TemplateNode root;
    private final LongSupplier clock;
    private final Supplier<RandomGenerator> random;
    /** An upper bound, which each eviction makes exact. */
    private int nodeCount;

    private long lastIdleEvictionNanos;

    /** @param servletPath the mapping's prefix within the application, such as {@code /api}; may be empty */
    public TemplateLearner(String application, String servletPath, PathConstants constants) {
        this(application, servletPath, constants, System::nanoTime, ThreadLocalRandom::current);
    }

    TemplateLearner(
            String application,
            String servletPath,
            PathConstants constants,
            LongSupplier clock,
            Supplier<RandomGenerator> random) {
        this.application = application;
        this.root = TemplateNode.createRoot(application, servletPath, constants);
        this.clock = clock;
        this.random = random;
        this.lastIdleEvictionNanos = clock.getAsLong();
    }

    /** Resolves {@code path} from {@code offset}, which is a slash or the end. A trailing slash is ignored. */
    public RouteKey resolveRoute(HttpMethod method, String path, int offset) {
        TemplateNode node = root;
        int start = offset + 1;
        while (start < path.length() && node.depth <= MAX_DEPTH) {
            int end = SegmentMap.findSegmentEnd(path, start);
            TemplateNode literal = node.literals.get(path, start, end);
            node = literal != null ? literal : resolveUnknownSegment(node, path, start, end);
            node.recordHit();
            start = end + 1;
        }
        return node.template.getKey(method);
    }

    private TemplateNode resolveUnknownSegment(TemplateNode parent, String path, int start, int end) {
        if (parent.depth == MAX_DEPTH || SegmentClassifier.isIdentifier(path, start, end)) {
            return getVariable(parent);
        }
        String word = path.substring(start, end);
        long nowNanos = clock.getAsLong();
        long sinceOverflowNanos = nowNanos - parent.lastOverflowNanos;
        if (!parent.open || sinceOverflowNanos > IDLE_NANOS || parent.isConstantChild(word)) {
            return addWord(parent, word, nowNanos);
        }
        if (sinceOverflowNanos > TIMESTAMP_RESOLUTION_NANOS) {
            parent.lastOverflowNanos = nowNanos;
        }
        if (random.get().nextInt(REQUESTS_PER_SAMPLE) == 0) {
            recordSample(parent, word, nowNanos);
        }
        return getVariable(parent);
    }

    private TemplateNode getVariable(TemplateNode parent) {
        TemplateNode variable = parent.variable;
        return variable != null ? variable : addVariable(parent);
    }

    private synchronized TemplateNode addVariable(TemplateNode parent) {
        TemplateNode variable = parent.variable;
        if (variable == null) {
            variable = createNode(parent, parent.depth == MAX_DEPTH ? TemplateNode.REMAINDER : TemplateNode.VARIABLE);
            parent.variable = variable;
        }
        return variable;
    }

    private synchronized TemplateNode addWord(TemplateNode parent, String word, long nowNanos) {
        evictIdleNodes(nowNanos);
        TemplateNode existing = parent.literals.get(word, 0, word.length());
        if (existing != null) {
            return existing;
        }
        if (parent.open && nowNanos - parent.lastOverflowNanos > IDLE_NANOS) {
            parent.open = false;
        }
        if (parent.isConstantChild(word)) {
            return addLiteral(parent, word);
        }
        if (!parent.open && getWords(parent).size() >= MAX_WORD_COUNT) {
            openPosition(parent, nowNanos);
        }
        return parent.open ? addVariable(parent) : addLiteral(parent, word);
    }

    /** Established words beside rare ones are routes beside junk. If nearly all are established, they are identifiers. */
    private static void openPosition(TemplateNode parent, long nowNanos) {
        Map<String, TemplateNode> merged = getWords(parent);
        if (merged.values().stream().filter(TemplateNode::isEstablished).count() <= MAX_FREQUENT_WORD_COUNT) {
            merged.values().removeIf(TemplateNode::isEstablished);
        }
        Map<String, TemplateNode> literals = parent.literals.toMap();
        literals.keySet().removeAll(merged.keySet());
        parent.literals = new SegmentMap<>(literals);
        parent.lastOverflowNanos = nowNanos;
        parent.open = true;
    }

    /** Makes a literal of a word that has a large share of the requests for an open position's variable. */
    private synchronized void recordSample(TemplateNode parent, String word, long nowNanos) {
        evictIdleNodes(nowNanos);
        if (parent.samples.merge(word, 1, Integer::sum) == FREQUENT_SAMPLE_COUNT
                && getWords(parent).size() < MAX_FREQUENT_WORD_COUNT) {
            addLiteral(parent, word).markEstablished();
        }
        if (++parent.sampleCount == SAMPLES_PER_WINDOW) {
            parent.sampleCount = 0;
            parent.samples.clear();
        }
    }

    /** Returns the literal children that are not constants. */
    private static Map<String, TemplateNode> getWords(TemplateNode parent) {
        Map<String, TemplateNode> words = parent.literals.toMap();
        words.keySet().removeIf(parent::isConstantChild);
        return words;
    }

    private TemplateNode addLiteral(TemplateNode parent, String word) {
        TemplateNode child = createNode(parent, word);
        Map<String, TemplateNode> literals = parent.literals.toMap();
        literals.put(word, child);
        parent.literals = new SegmentMap<>(literals);
        return child;
    }

    private TemplateNode createNode(TemplateNode parent, String segment) {
        if (nodeCount >= MAX_NODE_COUNT) {
            evictToHalfCapacity();
        }
        nodeCount++;
        return parent.createChild(application, segment);
    }

    /** Evicts rare nodes, and then the deepest. */
    private void evictToHalfCapacity() {
        nodeCount = root.retainDescendants(TemplateNode::isEstablished);
        for (int depth = MAX_DEPTH; nodeCount > MAX_NODE_COUNT / 2; depth--) {
            int maxDepth = depth;
            nodeCount = root.retainDescendants(node -> node.depth <= maxDepth);
        }
    }

    private void evictIdleNodes(long nowNanos) {
        if (nowNanos - lastIdleEvictionNanos > IDLE_NANOS) {
            lastIdleEvictionNanos = nowNanos;
            nodeCount = root.retainDescendants(TemplateNode::clearReferenced);
        }
    }

    synchronized int countNodes() {
        return root.retainDescendants(_ -> true);
    }
}
