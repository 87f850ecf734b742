package io.surgepool.tomcat;

import io.surgepool.internal.util.Strings;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.Attribute;

/**
 * Parses the argument of the JMX operation {@code configure}, such as
 * {@code maxThreads=400 routeLimits="/quote/*=40, /legacy/*=50"}. A value may contain separators and equals signs: it
 * ends at the next {@code name=} outside quotes.
 */
final class JmxAssignmentParser {
    private static final Pattern QUOTED_VALUE_OR_SEPARATOR =
            Pattern.compile("\"[^\"]*+\"|=\\s*+'[^']*+'|[;,\\s]++(?=(?<nextName>\\w++\\s*+=)?)");
    private static final Pattern QUOTED_TEXT = Pattern.compile("([\"'])((?:(?!\\1).)*+)\\1", Pattern.DOTALL);

    private JmxAssignmentParser() {}

    static List<Attribute> parse(String argument) {
        // Command-line JMX clients pass on the quotes around the whole argument.
        String text = unquote(argument);
        List<Attribute> assignments = new ArrayList<>();
        int startIndex = 0;
        for (Matcher matcher = QUOTED_VALUE_OR_SEPARATOR.matcher(text); matcher.find(); ) {
            if (matcher.group("nextName") != null) {
                assignments.add(parseAssignment(text.substring(startIndex, matcher.start())));
                startIndex = matcher.end();
            }
        }
        assignments.add(parseAssignment(text.substring(startIndex)));
        return assignments;
    }

    private static Attribute parseAssignment(String assignment) {
        String[] nameAndValue = assignment.split("=", 2);
        if (nameAndValue.length < 2) {
            throw new IllegalArgumentException(Strings.quote(assignment) + " is not of the form name=value");
        }
        if (assignment.chars().filter(character -> character == '"').count() % 2 != 0) {
            throw new IllegalArgumentException(Strings.quote(assignment) + " has an unclosed quote");
        }
        return new Attribute(nameAndValue[0], unquote(nameAndValue[1]).replace("\"", ""));
    }

    private static String unquote(String text) {
        Matcher matcher = QUOTED_TEXT.matcher(text.strip());
        return matcher.matches() ? matcher.group(2).strip() : text.strip();
    }
}
