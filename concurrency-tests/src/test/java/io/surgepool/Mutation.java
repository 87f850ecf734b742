package io.surgepool;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One row of mutations.tsv.
 *
 * @param snippet source text in which «these marks» enclose what is replaced
 * @param test the test that has to fail, as {@code Class#method}
 */
record Mutation(String className, String what, String snippet, String replacement, String test) {
    private static final String SPACE_OR_COMMENT = "(?:\\s|//.*)*+";

    static List<Mutation> parseRows(List<String> lines) {
        return lines.stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(Mutation::parseRow)
                .toList();
    }

    private static Mutation parseRow(String line) {
        String[] fields = line.split("\t", -1);
        if (fields.length != 5) {
            throw new IllegalArgumentException("expected 5 tab-separated fields, not " + fields.length + ": " + line);
        }
        return new Mutation(fields[0], fields[1], fields[2], fields[3], fields[4]);
    }

    /** Returns the mutated source. The snippet must occur in it exactly once, however it is laid out. */
    String applyTo(String source) {
        String[] parts = snippet.split("[«»]", -1);
        Matcher found = Pattern.compile(String.join(
                        SPACE_OR_COMMENT,
                        toLenientPattern(parts[0]),
                        "(" + toLenientPattern(parts[1]) + ")",
                        toLenientPattern(parts[2])))
                .matcher(source);
        if (!found.find()) {
            throw new IllegalArgumentException("no longer in the source: " + snippet);
        }
        String mutated = source.substring(0, found.start(1)) + replacement + source.substring(found.end(1));
        if (found.find()) {
            throw new IllegalArgumentException("more than once in the source: " + snippet);
        }
        return mutated;
    }

    private static String toLenientPattern(String code) {
        return Arrays.stream(code.strip().split("\\s+|(?=\\.)|(?<=\\()"))
                .map(Pattern::quote)
                .collect(Collectors.joining(SPACE_OR_COMMENT));
    }

    @Override
    public String toString() {
        return className + ": " + what;
    }
}
