package io.surgepool.boot;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.catalina.connector.Connector;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.util.ReflectionUtils;

/** Customizes Tomcat as an application does in code, but by reflection, since Boot 4 moved the types. */
final class TomcatCustomizers {
    private TomcatCustomizers() {}

    static UnaryOperator<SpringApplicationBuilder> customizeConnector(Consumer<Connector> customizer) {
        return customizeFactory(factory -> {
            Method add = findMethod(factory, "addConnectorCustomizers");
            Class<?> type = add.getParameterTypes()[0].getComponentType();
            Object[] customizers = (Object[]) Array.newInstance(type, 1);
            customizers[0] =
                    Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                        if (method.getDeclaringClass() == Object.class) {
                            return method.invoke(customizer, arguments);
                        }
                        customizer.accept((Connector) arguments[0]);
                        return null;
                    });
            ReflectionUtils.invokeMethod(add, factory, (Object) customizers);
        });
    }

    static UnaryOperator<SpringApplicationBuilder> addConnector(Connector connector) {
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        return customizeFactory(factory ->
                ReflectionUtils.invokeMethod(findMethod(factory, "addAdditional(Tomcat)?Connectors"), factory, (Object)
                        new Connector[] {connector}));
    }

    private static UnaryOperator<SpringApplicationBuilder> customizeFactory(
            WebServerFactoryCustomizer<WebServerFactory> customizer) {
        return builder -> builder.initializers(
                context -> context.getBeanFactory().registerSingleton("testCustomizer", customizer));
    }

    private static Method findMethod(Object factory, String namePattern) {
        return Arrays.stream(factory.getClass().getMethods())
                .filter(method -> method.getName().matches(namePattern))
                .findFirst()
                .orElseThrow();
    }
}
