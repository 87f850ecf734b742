package io.surgepool.it.monitoring;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.CompletableFuture;

/** {@code /quote} hangs until {@code /release} is requested. {@code /catalog} answers at once. */
@WebServlet({"/quote", "/catalog", "/release"})
public final class BackEndServlet extends HttpServlet {
    private final CompletableFuture<Void> released = new CompletableFuture<>();

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        switch (request.getServletPath()) {
            case "/quote" -> released.join();
            case "/release" -> released.complete(null);
            default -> {}
        }
    }
}
