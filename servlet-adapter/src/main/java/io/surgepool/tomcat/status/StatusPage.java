package io.surgepool.tomcat.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The page as one document, with its style sheets and scripts inline. An overloaded server or its proxy may reject any
 * request, and a browser does not retry a script. The policy permits exactly this content, by hash.
 */
record StatusPage(String html, String contentSecurityPolicy) {
    static StatusPage load() {
        String style = readResources("uplot/uPlot.min.css", "base.css", "status.css");
        String script = readResources("base.js", "chart.js", "history.js", "verdict.js", "routes.js", "status.js");
        String library = readResources("uplot/uPlot.iife.min.js");
        String html = readResources("status.html")
                .replace("<style></style>", "<style>" + style + "</style>")
                .replace("<script></script>", "<script>" + library + "</script><script>" + script + "</script>");
        String policy = "default-src 'none'; script-src " + computeHashSource(library) + " " + computeHashSource(script)
                + "; style-src " + computeHashSource(style) + "; connect-src 'self'; img-src data:; base-uri 'none';"
                + " form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";
        return new StatusPage(html, policy);
    }

    private static String readResources(String... names) {
        return Stream.of(names).map(StatusPage::readResource).collect(joining("\n"));
    }

    private static String readResource(String name) {
        try (InputStream content = Objects.requireNonNull(StatusPage.class.getResourceAsStream(name), name)) {
            // An HTML parser normalizes line endings before the browser computes the hash.
            return new String(content.readAllBytes(), UTF_8).replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String computeHashSource(String content) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(content.getBytes(UTF_8));
            return "'sha256-" + Base64.getEncoder().encodeToString(hash) + "'";
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JDK provides SHA-256", e);
        }
    }
}
