package io.surgepool.internal.util;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Help for messages about names and values that a user typed. */
public final class Strings {
    private static final int MAX_QUOTE_LENGTH = 200;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    private Strings() {}

    /** Puts text in quotes, shortened and with control characters escaped, so that it stays on one log line. */
    public static String quote(String text) {
        return '"' + escape(truncate(text)) + '"';
    }

    /** Replaces control characters and line separators with Unicode escapes. */
    public static String escape(String text) {
        return escapeMatches(text, UNPRINTABLE);
    }

    /** Replaces each character that {@code characterClass} matches with its four-digit Unicode escape. */
    public static String escapeMatches(String text, Pattern characterClass) {
        return characterClass
                .matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(
                        String.format("\\u%04x", (int) match.group().charAt(0))));
    }

    /** Returns the candidate that the fewest edits turn {@code typed} into. There must be at least one. */
    public static String findNearest(String typed, Collection<String> candidates) {
        String input = truncate(typed.strip()).toLowerCase(Locale.ROOT);
        return candidates.stream()
                .min(Comparator.comparingInt(
                        candidate -> computeEditDistance(input, candidate.toLowerCase(Locale.ROOT))))
                .orElseThrow();
    }

    private static String truncate(String text) {
        return text.length() > MAX_QUOTE_LENGTH ? text.substring(0, MAX_QUOTE_LENGTH) + "..." : text;
    }

    /** Returns the Levenshtein distance. */
    public static int computeEditDistance(String from, String to) {
        int[][] cost = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                } else {
                    int replace = cost[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                    cost[i][j] = Math.min(replace, 1 + Math.min(cost[i - 1][j], cost[i][j - 1]));
                }
            }
        }
        return cost[from.length()][to.length()];
    }
}
