package io.surgepool.internal.route;

/** Recognises identifiers by their form. {@link TemplateLearner} finds those that look like words by their number. */
final class SegmentClassifier {
    private static final int MAX_LITERAL_LENGTH = 48;
    /** Allows {@code v2}, {@code oauth2} and {@code base64}. */
    private static final int MAX_LITERAL_DIGIT_COUNT = 2;

    private SegmentClassifier() {}

    static boolean isIdentifier(String path, int start, int end) {
        if (end - start > MAX_LITERAL_LENGTH) {
            return true;
        }
        int digitCount = 0;
        boolean hasLetter = false;
        for (int index = start; index < end; index++) {
            char character = path.charAt(index);
            if (character >= '0' && character <= '9') {
                if (++digitCount > MAX_LITERAL_DIGIT_COUNT) {
                    return true;
                }
            } else if (character == '@' || character == '=' || character == '{' || character == '*') {
                return true;
            } else {
                hasLetter = hasLetter || Character.isLetter(character);
            }
        }
        return !hasLetter;
    }
}
