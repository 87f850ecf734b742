package io.surgepool.it.executor;

import jakarta.websocket.OnMessage;
import jakarta.websocket.server.ServerEndpoint;

/** Answers each message with the thread that received it, and the message. */
@ServerEndpoint("/echo")
public final class EchoEndpoint {
    @OnMessage
    public String echo(String message) {
        return Thread.currentThread().getName() + " " + message;
    }
}
