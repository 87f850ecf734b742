package io.surgepool.it.overload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.surgepool.it.support.Waits;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;

/** A connection to loopback that sends exactly what it is told: no retries, no path normalisation, no reading ahead. */
final class RawHttpConnection implements AutoCloseable {
    record Response(int status, Map<String, String> headers, String body) {}

    final Socket socket = new Socket();
    final DataInputStream in;

    RawHttpConnection(int port) {
        this(port, 1 << 17);
    }

    RawHttpConnection(int port, int receiveBuffer) {
        try {
            socket.setReceiveBufferSize(receiveBuffer);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout((int) Waits.TIMEOUT.toMillis());
            socket.connect(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port));
            in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns whether the server has closed the connection. Blocks until it does so or sends more. */
    boolean isAtEndOfStream() throws IOException {
        return in.read() < 0;
    }

    RawHttpConnection get(String target) {
        return sendRequest("GET " + target);
    }

    RawHttpConnection sendRequest(String methodAndTarget, String... headers) {
        var text = new StringBuilder(methodAndTarget + " HTTP/1.1\r\nHost: localhost\r\n");
        for (String header : headers) {
            text.append(header).append("\r\n");
        }
        return send(text + "\r\n");
    }

    RawHttpConnection send(String text) {
        return send(text.getBytes(ISO_8859_1));
    }

    RawHttpConnection send(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    int readStatus() {
        return readResponse().status();
    }

    /** Reads an HTTP/1.1 response, and its body if that has a length. */
    Response readResponse() {
        try {
            int status = Integer.parseInt(readLine().substring(9, 12));
            Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            for (String line = readLine(); !line.isEmpty(); line = readLine()) {
                String[] nameAndValue = line.split(": ", 2);
                headers.put(nameAndValue[0], nameAndValue[1]);
            }
            byte[] body = in.readNBytes(Integer.parseInt(headers.getOrDefault("Content-Length", "0")));
            return new Response(status, headers, new String(body, ISO_8859_1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String readLine() throws IOException {
        var line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("Closed without a response");
            }
            line.append((char) next);
        }
        return line.toString().stripTrailing();
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
