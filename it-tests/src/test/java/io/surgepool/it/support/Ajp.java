package io.surgepool.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;

/** One AJP 1.3 connection to loopback, which can send GET requests. */
public final class Ajp implements AutoCloseable {
    private static final int FORWARD_REQUEST = 2;
    private static final int BODY_CHUNK = 3;
    private static final int HEADERS = 4;
    private static final int END_RESPONSE = 5;
    private static final int METHOD_GET = 2;
    private static final int QUERY_STRING = 5;

    /** Well-known headers are keyed by their code, such as "a001" for Content-Type, and the others by name. */
    public record Response(int status, Map<String, String> headers, String body, boolean reusable) {}

    private final Socket socket;

    public Ajp(int port) throws IOException {
        socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
        socket.setSoTimeout((int) Waits.TIMEOUT.toMillis());
    }

    public static Response get(int port, String target) throws IOException {
        try (var connection = new Ajp(port)) {
            connection.send(target);
            return connection.receive();
        }
    }

    /** Sends a GET for a path with an optional query, without waiting for the answer. */
    public void send(String target) throws IOException {
        String[] pathAndQuery = target.split("\\?", 2);
        var payload = new ByteArrayOutputStream();
        var out = new DataOutputStream(payload);
        out.write(FORWARD_REQUEST);
        out.write(METHOD_GET);
        for (String text : new String[] {"HTTP/1.1", pathAndQuery[0], "127.0.0.1", "localhost", "localhost"}) {
            write(out, text);
        }
        out.writeShort(socket.getPort());
        out.writeBoolean(false); // not TLS
        out.writeShort(0); // no headers
        if (pathAndQuery.length == 2) {
            out.write(QUERY_STRING);
            write(out, pathAndQuery[1]);
        }
        out.write(0xFF);

        var packet = new ByteArrayOutputStream();
        new DataOutputStream(packet).writeInt(0x1234 << 16 | payload.size());
        payload.writeTo(packet);
        packet.writeTo(socket.getOutputStream());
    }

    public Response receive() throws IOException {
        var input = new DataInputStream(socket.getInputStream());
        int status = 0;
        Map<String, String> headers = new HashMap<>();
        var body = new ByteArrayOutputStream();
        while (true) {
            int length = input.readInt() & 0xFFFF;
            var in = new DataInputStream(new ByteArrayInputStream(input.readNBytes(length)));
            switch (in.readByte()) {
                case HEADERS -> {
                    status = in.readUnsignedShort();
                    read(in, in.readUnsignedShort()); // the status message
                    for (int remaining = in.readUnsignedShort(); remaining > 0; remaining--) {
                        int code = in.readUnsignedShort();
                        String name = code >> 8 == 0xA0 ? Integer.toHexString(code) : read(in, code);
                        headers.put(name, read(in, in.readUnsignedShort()));
                    }
                }
                case BODY_CHUNK -> body.write(in.readNBytes(in.readUnsignedShort()));
                case END_RESPONSE -> {
                    return new Response(status, headers, body.toString(UTF_8), in.readBoolean());
                }
                default -> throw new IOException("Unexpected AJP packet");
            }
        }
    }

    private static void write(DataOutputStream out, String text) throws IOException {
        out.writeUTF(text);
        out.write(0);
    }

    private static String read(DataInputStream in, int length) throws IOException {
        return new String(in.readNBytes(length + 1), 0, length, UTF_8);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
