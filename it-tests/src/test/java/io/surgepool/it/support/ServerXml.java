package io.surgepool.it.support;

import java.util.regex.Pattern;

/**
 * Writes the boilerplate of a server.xml, so that a test shows only what it is about.
 *
 * <pre>{@code
 * ServerXml.of(pool("name='web' maxThreads='4'"), connector("executor='web'"))
 * }</pre>
 */
public final class ServerXml {
    public static final String SURGE_LISTENER = "<Listener className='io.surgepool.tomcat.SurgeListener'/>";
    public static final String LEAK_LISTENER =
            "<Listener className='org.apache.catalina.core.ThreadLocalLeakPreventionListener'/>";

    public static final String NIO = "protocol='org.apache.coyote.http11.Http11NioProtocol'";
    public static final String NIO2 = "protocol='org.apache.coyote.http11.Http11Nio2Protocol'";
    public static final String AJP = "protocol='AJP/1.3' secretRequired='false'";
    /** A child element of a connector. */
    public static final String HTTP2 = "<UpgradeProtocol className='org.apache.coyote.http2.Http2Protocol'/>";

    private static final Pattern CONNECTOR = Pattern.compile("<Connector\\b[^>]*>");

    private ServerXml() {}

    /** A server with no listener and one Service that holds these elements. */
    public static String of(String... serviceElements) {
        return server(service("Catalina", serviceElements));
    }

    /** The same with a SurgeListener. */
    public static String withListener(String... serviceElements) {
        return server(SURGE_LISTENER, service("Catalina", serviceElements));
    }

    /** A server made of listeners, global resources and services. */
    public static String server(String... elements) {
        return "<Server port='-1'>\n" + String.join("\n", elements) + "\n</Server>\n";
    }

    /** A Service. It gets an Engine of the same name with the Host "localhost", unless the elements hold an Engine. */
    public static String service(String name, String... elements) {
        String body = String.join("\n", elements);
        String engine = body.contains("<Engine") ? "" : engine(name);
        return "<Service name='%s'>\n%s\n%s\n</Service>".formatted(name, body, engine);
    }

    /** An Engine with the Host "localhost" and any further children, such as valves. */
    public static String engine(String name, String... children) {
        return """
                <Engine name='%s' defaultHost='localhost'>%s
                  <Host name='localhost' appBase='webapps' autoDeploy='false'/>
                </Engine>""".formatted(name, String.join("\n", children));
    }

    public static String pool(String attributes) {
        return "<Executor className='io.surgepool.tomcat.SharedExecutor' " + attributes + "/>";
    }

    public static String partition(String attributes) {
        return "<Executor className='io.surgepool.tomcat.Partition' " + attributes + "/>";
    }

    /** A connector on a free loopback port. */
    public static String connector(String attributes, String... children) {
        return "<Connector address='127.0.0.1' port='0' %s>%s</Connector>"
                .formatted(attributes, String.join("", children));
    }

    /** The same with TLS, using the certificate that {@link Tls#context()} trusts. */
    public static String tlsConnector(String attributes, String... children) {
        return connector(
                "SSLEnabled='true' scheme='https' secure='true' " + attributes,
                Tls.hostConfig() + String.join("", children));
    }

    /** Prevents a test from binding a port on a non-loopback address. */
    static void requireLoopback(String xml) {
        CONNECTOR.matcher(xml.replace('"', '\'')).results().forEach(match -> {
            if (!match.group().contains(" address='127.0.0.1'")
                    || !match.group().contains(" port='0'")) {
                throw new IllegalArgumentException("Needs address='127.0.0.1' port='0': " + match.group());
            }
        });
    }
}
