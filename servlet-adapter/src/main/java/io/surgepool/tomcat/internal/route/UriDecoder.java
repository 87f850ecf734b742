package io.surgepool.tomcat.internal.route;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.connector.CoyoteAdapter;
import org.apache.tomcat.util.IntrospectionUtils;
import org.apache.tomcat.util.buf.ByteChunk;
import org.apache.tomcat.util.buf.EncodedSolidusHandling;
import org.apache.tomcat.util.buf.HexUtils;
import org.apache.tomcat.util.buf.MessageBytes;

/** Computes the path that {@link CoyoteAdapter} will map, by the same steps in the same order, on a copy of the URI. */
final class UriDecoder {
    static final String INVALID_PATH = "";

    private final Connector connector;
    private final EncodedSolidusHandling backslashHandling;

    UriDecoder(Connector connector) {
        this.connector = connector;
        // Tomcat 10.1.0 has no such property, and decodes.
        this.backslashHandling =
                IntrospectionUtils.getProperty(connector, "encodedReverseSolidusHandling") instanceof String value
                        ? EncodedSolidusHandling.fromString(value)
                        : EncodedSolidusHandling.DECODE;
    }

    /** Returns the decoded, normalised path without path parameters, or {@link #INVALID_PATH}. */
    String decode(MessageBytes uri) {
        // Every protocol's parser stores bytes.
        if (uri.getType() != MessageBytes.T_BYTES) {
            return INVALID_PATH;
        }
        ByteChunk chunk = uri.getByteChunk();
        return isCanonical(chunk.getBuffer(), chunk.getStart(), chunk.getEnd())
                ? new String(chunk.getBuffer(), chunk.getStart(), chunk.getLength(), StandardCharsets.ISO_8859_1)
                : decodeCopy(chunk);
    }

    /** Returns true only for ASCII that no step would change. */
    private static boolean isCanonical(byte[] bytes, int start, int end) {
        if (start == end || bytes[start] != '/') {
            return false;
        }
        for (int index = start + 1; index < end; index++) {
            byte current = bytes[index];
            if (current <= 0 || current == '%' || current == ';' || current == '\\') {
                return false;
            }
            if (bytes[index - 1] == '/' && (current == '/' || current == '.')) {
                return false;
            }
        }
        return true;
    }

    private String decodeCopy(ByteChunk uri) {
        // CoyoteAdapter.normalize may append one byte.
        byte[] bytes = new byte[uri.getLength() + 1];
        int length = decodePercentEscapes(bytes, copyWithoutPathParameters(uri, bytes));
        if (length < 0) {
            return INVALID_PATH;
        }
        MessageBytes path = MessageBytes.newInstance();
        path.setBytes(bytes, 0, length);
        if (!CoyoteAdapter.normalize(path, connector.getAllowBackslash())) {
            return INVALID_PATH;
        }
        try {
            ByteBuffer normalized =
                    ByteBuffer.wrap(bytes, 0, path.getByteChunk().getLength());
            return connector.getURICharset().newDecoder().decode(normalized).toString();
        } catch (CharacterCodingException _) {
            return INVALID_PATH;
        }
    }

    /** Returns the number of bytes copied. */
    private static int copyWithoutPathParameters(ByteChunk uri, byte[] target) {
        int length = 0;
        boolean inParameter = false;
        for (int index = uri.getStart(); index < uri.getEnd(); index++) {
            byte current = uri.getBuffer()[index];
            inParameter = current == ';' ? index > uri.getStart() : inParameter && current != '/';
            if (!inParameter) {
                target[length++] = current;
            }
        }
        return length;
    }

    /** Decodes in place. Returns the new length, or -1 for a malformed or rejected escape. */
    private int decodePercentEscapes(byte[] bytes, int length) {
        int decodedLength = 0;
        int index = 0;
        while (index < length) {
            byte current = bytes[index++];
            if (current == '%') {
                int value = index + 1 < length ? parseHexByte(bytes[index], bytes[index + 1]) : -1;
                EncodedSolidusHandling handling = getHandling(value);
                if (value < 0 || handling == EncodedSolidusHandling.REJECT) {
                    return -1;
                }
                if (handling == EncodedSolidusHandling.DECODE) {
                    current = (byte) value;
                    index += 2;
                }
            }
            bytes[decodedLength++] = current;
        }
        return decodedLength;
    }

    private static int parseHexByte(byte highDigit, byte lowDigit) {
        int high = HexUtils.getDec(highDigit);
        int low = HexUtils.getDec(lowDigit);
        return high < 0 || low < 0 ? -1 : (high << 4) + low;
    }

    private EncodedSolidusHandling getHandling(int value) {
        EncodedSolidusHandling slashHandling = connector.getEncodedSolidusHandlingInternal();
        return switch (value) {
            case '/' -> slashHandling;
            case '\\' -> backslashHandling;
            // While any escape stays encoded, an encoded percent sign stays so too.
            case '%' ->
                slashHandling == EncodedSolidusHandling.PASS_THROUGH
                                || backslashHandling == EncodedSolidusHandling.PASS_THROUGH
                        ? EncodedSolidusHandling.PASS_THROUGH
                        : EncodedSolidusHandling.DECODE;
            default -> EncodedSolidusHandling.DECODE;
        };
    }
}
