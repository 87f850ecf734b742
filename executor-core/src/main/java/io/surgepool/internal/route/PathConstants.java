package io.surgepool.internal.route;

import java.lang.classfile.AnnotationValue;
import java.lang.classfile.AttributedElement;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.StringEntry;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The path segments that occur in an application's code. No amount of traffic proves that a segment is not a user
 * name, so only these are displayed. The set is empty until {@link #replace} is called.
 */
public final class PathConstants {
    /** Code can name a user or a credential too, such as a seeded account, and would do so after one of these. */
    private static final Pattern PRINCIPAL_COLLECTION =
            Pattern.compile("u|people|(user|account|profile|member|customer|tenant|token|key|session|invite|reset)s?");

    private volatile Set<String> segments = Set.of();

    public void replace(Collector collector) {
        segments = Set.copyOf(collector.segments);
    }

    /** Returns whether a constant can follow {@code segment}. */
    static boolean canPrecedeConstant(String segment) {
        return !PRINCIPAL_COLLECTION.matcher(segment.toLowerCase(Locale.ROOT)).matches();
    }

    /** Also accepts a constant with an extension that is one, as in {@code checkout.do}. */
    boolean contains(String segment) {
        Set<String> current = segments;
        int dot = segment.lastIndexOf('.');
        return current.contains(segment)
                || (dot > 0 && current.contains(segment.substring(0, dot)) && current.contains(segment.substring(dot)));
    }

    /** Collects a bounded number of segments. Not thread-safe. */
    public static final class Collector {
        private static final int MAX_SEGMENT_COUNT = 20_000;
        private static final Pattern SEPARATOR = Pattern.compile("[^\\p{L}\\p{N}._-]+");

        private final Set<String> segments = new HashSet<>();

        /** Adds the segments of a path or a pattern. Text with a space is a message, and is ignored. */
        public void addPath(String path) {
            if (path.indexOf(' ') < 0) {
                SEPARATOR
                        .splitAsStream(path)
                        .filter(segment -> !SegmentClassifier.isIdentifier(segment, 0, segment.length()))
                        .takeWhile(_ -> segments.size() < MAX_SEGMENT_COUNT)
                        .forEach(segments::add);
            }
        }

        /**
         * Adds the strings in the annotations of a class and its methods, and its string literals that have a slash.
         *
         * @param isServlet whether literals without a slash count too, as the cases of a switch on a segment
         */
        public void addClass(byte[] classFile, boolean isServlet) {
            try {
                ClassModel model = ClassFile.of().parse(classFile);
                for (PoolEntry entry : model.constantPool()) {
                    if (entry instanceof StringEntry literal
                            && (isServlet || literal.stringValue().contains("/"))) {
                        addPath(literal.stringValue());
                    }
                }
                addAnnotations(model);
                model.methods().forEach(this::addAnnotations);
            } catch (IllegalArgumentException _) {
                // The JVM could not load this file either.
            }
        }

        private void addAnnotations(AttributedElement element) {
            element.findAttribute(Attributes.runtimeVisibleAnnotations()).stream()
                    .flatMap(attribute -> attribute.annotations().stream())
                    .flatMap(annotation -> annotation.elements().stream())
                    .filter(member ->
                            member.name().equalsString("value") || member.name().equalsString("path"))
                    .forEach(member -> addAnnotationValue(member.value()));
        }

        private void addAnnotationValue(AnnotationValue value) {
            switch (value) {
                case AnnotationValue.OfString text -> addPath(text.stringValue());
                case AnnotationValue.OfArray array -> array.values().forEach(this::addAnnotationValue);
                default -> {}
            }
        }
    }
}
