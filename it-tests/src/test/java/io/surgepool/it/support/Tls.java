package io.surgepool.it.support;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.catalina.connector.Connector;
import org.apache.tomcat.util.net.SSLHostConfig;
import org.apache.tomcat.util.net.SSLHostConfigCertificate;

/** A self-signed certificate for 127.0.0.1, made once in each test run. */
public final class Tls {
    private static final String PASSWORD = "for-tests";
    private static final Path KEY_STORE;
    private static final SSLContext CONTEXT;

    static {
        try {
            KEY_STORE = TempDirectories.create("tls").resolve("server.p12");
            generate();
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(KeyStore.getInstance(KEY_STORE.toFile(), PASSWORD.toCharArray()));
            CONTEXT = SSLContext.getInstance("TLS");
            CONTEXT.init(null, trust.getTrustManagers(), null);
        } catch (IOException | GeneralSecurityException | InterruptedException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private Tls() {}

    /** For clients: trusts this certificate and no other. */
    public static SSLContext context() {
        return CONTEXT;
    }

    static String hostConfig() {
        return """
                <SSLHostConfig>
                  <Certificate certificateKeystoreFile='%s' certificateKeystorePassword='%s'/>
                </SSLHostConfig>""".formatted(KEY_STORE, PASSWORD);
    }

    private static void generate() throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-validity", "2"));
        command.addAll(List.of("-ext", "san=ip:127.0.0.1,dns:localhost"));
        command.addAll(List.of("-keystore", KEY_STORE.toString(), "-storepass", PASSWORD));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        List<String> output = keytool.inputReader().lines().toList();
        if (keytool.waitFor() != 0) {
            throw new IOException("keytool failed: " + output);
        }
    }

    /** Returns a connector on a free loopback port that uses this certificate. */
    public static Connector createConnector() {
        var connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("SSLEnabled", "true");
        var hostConfig = new SSLHostConfig();
        var certificate = new SSLHostConfigCertificate(hostConfig, SSLHostConfigCertificate.Type.UNDEFINED);
        certificate.setCertificateKeystoreFile(KEY_STORE.toString());
        certificate.setCertificateKeystorePassword(PASSWORD);
        hostConfig.addCertificate(certificate);
        connector.addSslHostConfig(hostConfig);
        return connector;
    }
}
