package io.surgepool.bench.soak;

import jakarta.websocket.OnMessage;
import jakarta.websocket.server.ServerEndpoint;

/** Answers each WebSocket message with itself. */
@ServerEndpoint("/socket")
public final class EchoEndpoint {
    @OnMessage
    public String echo(String message) {
        return message;
    }
}
