package io.surgepool.it.overload;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;

/** Just enough HTTP/2 to misbehave in ways that a real client will not. */
final class RawHttp2Connection {
    static final String PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
    static final int DATA = 0;
    static final int HEADERS = 1;
    static final int RST_STREAM = 3;
    static final int SETTINGS = 4;
    static final int PING = 6;
    static final int WINDOW_UPDATE = 8;
    static final int GOAWAY = 7;
    private static final int END_STREAM = 1;
    private static final int END_HEADERS = 4;

    private final RawHttpConnection connection;

    /** Opens the connection with flow-control windows that never run out. */
    RawHttp2Connection(RawHttpConnection connection) throws IOException {
        this.connection = connection;
        connection
                .send(PREFACE)
                .send(encodeFrame(
                        SETTINGS,
                        0,
                        0,
                        ByteBuffer.allocate(6)
                                .putShort((short) 4)
                                .putInt(1 << 30)
                                .array()))
                .send(encodeFrame(
                        WINDOW_UPDATE,
                        0,
                        0,
                        ByteBuffer.allocate(4).putInt(1 << 30).array()));
        skipToFrame(SETTINGS);
        connection.send(encodeFrame(SETTINGS, 1, 0, new byte[0]));
        skipToFrame(PING);
    }

    /** A POST's body is left unsent. */
    void sendRequest(int stream, String method, String path) {
        var block = new ByteArrayOutputStream();
        // Keyed by the indexes of :authority, :method, :path and :scheme in HPACK's static table.
        Map.of(1, "localhost", 2, method, 4, path, 6, "http").forEach((name, value) -> {
            block.write(name);
            block.write(value.length());
            block.writeBytes(value.getBytes(US_ASCII));
        });
        connection.send(encodeFrame(
                HEADERS, END_HEADERS | (method.equals("GET") ? END_STREAM : 0), stream, block.toByteArray()));
    }

    void sendData(int stream, int byteCount, boolean last) {
        connection.send(encodeFrame(DATA, last ? END_STREAM : 0, stream, new byte[byteCount]));
    }

    void sendReset(int stream) {
        int cancel = 8;
        connection.send(encodeFrame(
                RST_STREAM, 0, stream, ByteBuffer.allocate(4).putInt(cancel).array()));
    }

    /** An increment of 0 is a stream error. */
    void sendEmptyWindowUpdate(int stream) {
        connection.send(encodeFrame(WINDOW_UPDATE, 0, stream, new byte[4]));
    }

    void sendPings(int count) {
        var pings = new ByteArrayOutputStream();
        for (int i = 0; i < count; i++) {
            pings.writeBytes(encodeFrame(PING, 0, 0, new byte[8]));
        }
        connection.send(pings.toByteArray());
    }

    int readFrameType() throws IOException {
        int lengthAndType = connection.in.readInt();
        connection.in.skipNBytes(5L + (lengthAndType >>> 8));
        return lengthAndType & 0xFF;
    }

    /** Returns the payload of the next frame of that type, and throws if the server ends the connection first. */
    byte[] skipToFrame(int type) throws IOException {
        while (true) {
            int lengthAndType = connection.in.readInt();
            connection.in.skipNBytes(5);
            byte[] payload = connection.in.readNBytes(lengthAndType >>> 8);
            if ((lengthAndType & 0xFF) == type) {
                return payload;
            }
            if ((lengthAndType & 0xFF) == GOAWAY) {
                throw new IOException("GOAWAY " + new String(payload, 8, payload.length - 8, US_ASCII));
            }
        }
    }

    private static byte[] encodeFrame(int type, int flags, int stream, byte[] payload) {
        return ByteBuffer.allocate(9 + payload.length)
                .putInt(payload.length << 8 | type)
                .put((byte) flags)
                .putInt(stream)
                .put(payload)
                .array();
    }
}
