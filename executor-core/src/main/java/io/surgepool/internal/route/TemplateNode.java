package io.surgepool.internal.route;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One segment of a learned template. The {@link TemplateLearner}'s lock guards changes to the tree and {@code samples}.
 * Readers take no lock. The usage fields are written without one, and a lost update only delays a decision.
 */
final class TemplateNode {
    static final String VARIABLE = "{id}";
    static final String REMAINDER = "**";

    private static final String HIDDEN = "{name}";
    private static final int ESTABLISHED_HIT_COUNT = 8;
    private static final SegmentMap<TemplateNode> NO_LITERALS = new SegmentMap<>(Map.of());

    final RouteTemplate template;
    final int depth;
    private final Text text;

    volatile SegmentMap<TemplateNode> literals = NO_LITERALS;
    volatile @Nullable TemplateNode variable;
    /** Whether the next segment has had too many values, so that an unknown one goes to {@link #variable}. */
    volatile boolean open;

    volatile long lastOverflowNanos;
    final Map<String, Integer> samples = new HashMap<>();
    int sampleCount;

    private int hitCount;
    private boolean referenced;

    /** Separate from the node, so that a key does not retain an evicted subtree. */
    private record Text(@Nullable Text parent, String segment, boolean allowsConstantChild, PathConstants constants) {
        String format(boolean forDisplay) {
            if (parent == null) {
                return segment;
            }
            boolean visible = !forDisplay
                    || segment.equals(VARIABLE)
                    || segment.equals(REMAINDER)
                    || parent.isConstantChild(segment);
            return parent.format(forDisplay) + "/" + (visible ? segment : HIDDEN);
        }

        boolean isConstantChild(String child) {
            return allowsConstantChild && constants.contains(child);
        }
    }

    private TemplateNode(String application, Text text, int depth) {
        this.text = text;
        this.depth = depth;
        String identity = text.format(false);
        this.template = identity.isEmpty()
                ? new RouteTemplate(application, "/")
                : new RouteTemplate(application, identity, () -> text.format(true));
    }

    static TemplateNode createRoot(String application, String servletPath, PathConstants constants) {
        String lastSegment = servletPath.substring(servletPath.lastIndexOf('/') + 1);
        return new TemplateNode(
                application, new Text(null, servletPath, PathConstants.canPrecedeConstant(lastSegment), constants), 0);
    }

    TemplateNode createChild(String application, String segment) {
        return new TemplateNode(
                application,
                new Text(text, segment, PathConstants.canPrecedeConstant(segment), text.constants),
                depth + 1);
    }

    boolean isConstantChild(String segment) {
        return text.isConstantChild(segment);
    }

    /** Writes nothing once the node is established, except once after each {@link #clearReferenced}. */
    void recordHit() {
        if (hitCount < ESTABLISHED_HIT_COUNT) {
            hitCount++;
        }
        if (!referenced) {
            referenced = true;
        }
    }

    void markEstablished() {
        hitCount = ESTABLISHED_HIT_COUNT;
        referenced = true;
    }

    boolean isEstablished() {
        return hitCount >= ESTABLISHED_HIT_COUNT;
    }

    /** Returns whether the node was hit since the previous call. */
    boolean clearReferenced() {
        boolean wasReferenced = referenced;
        referenced = false;
        return wasReferenced;
    }

    /** Removes each descendant that fails {@code retain}, with its subtree. Returns how many descendants remain. */
    int retainDescendants(Predicate<TemplateNode> retain) {
        Map<String, TemplateNode> children = literals.toMap();
        if (children.values().removeIf(retain.negate())) {
            literals = new SegmentMap<>(children);
        }
        TemplateNode variableChild = variable;
        if (variableChild != null) {
            if (retain.test(variableChild)) {
                children.put(VARIABLE, variableChild);
            } else {
                variable = null;
            }
        }
        int count = 0;
        for (TemplateNode child : children.values()) {
            count += 1 + child.retainDescendants(retain);
        }
        return count;
    }
}
