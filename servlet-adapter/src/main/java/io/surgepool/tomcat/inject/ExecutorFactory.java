package io.surgepool.tomcat.inject;

import io.surgepool.internal.util.Strings;
import java.util.Arrays;
import java.util.Hashtable;
import java.util.concurrent.ExecutorService;
import java.util.stream.Stream;
import javax.naming.Name;
import javax.naming.NamingException;
import javax.naming.RefAddr;
import javax.naming.Reference;
import javax.naming.spi.ObjectFactory;
import org.apache.catalina.Container;
import org.apache.catalina.Context;
import org.apache.catalina.deploy.NamingResourcesImpl;
import org.apache.naming.factory.Constants;
import org.apache.tomcat.util.descriptor.web.ContextResource;
import org.jspecify.annotations.Nullable;

/**
 * Binds a pool or partition in an application's JNDI context. The element goes under {@code <Context>}.
 *
 * <pre>{@code
 * <Resource name="concurrent/jobs" type="java.util.concurrent.ExecutorService"
 *           factory="io.surgepool.tomcat.inject.ExecutorFactory" executor="jobs"/>
 * }</pre>
 */
public final class ExecutorFactory implements ObjectFactory {
    private static final String EXECUTOR = "executor";

    @Override
    public ExecutorService getObjectInstance(
            Object reference, Name name, javax.naming.Context naming, Hashtable<?, ?> environment)
            throws NamingException {
        RefAddr executor = ((Reference) reference).get(EXECUTOR);
        return findExecutor(name.toString(), executor == null ? null : executor.getContent());
    }

    /** Tomcat resolves a Resource at its first use, which is too late to fail the deployment. */
    static void validateResources(Context application) throws NamingException {
        for (ContextResource resource :
                findSurgepoolResources(application.getNamingResources()).toList()) {
            findExecutor(resource.getName(), resource.getProperty(EXECUTOR));
        }
    }

    private static ExecutorService findExecutor(String resource, @Nullable Object executor) throws NamingException {
        try {
            ExecutorDirectory directory = ExecutorDirectory.current();
            directory.context().ifPresent(ExecutorFactory::rejectGlobalSingletons);
            if (executor == null) {
                throw new IllegalArgumentException(
                        "Its executor attribute is missing: name one of " + directory.names());
            }
            return directory.get(executor.toString());
        } catch (IllegalArgumentException invalid) {
            var failure = new NamingException("Resource " + Strings.quote(resource) + ": " + invalid.getMessage());
            failure.setRootCause(invalid);
            throw failure;
        }
    }

    /** Tomcat would keep the first application's executor and hand it to all the others. */
    private static void rejectGlobalSingletons(Context application) {
        NamingResourcesImpl global =
                Container.getService(application).getServer().getGlobalNamingResources();
        if (findSurgepoolResources(global).anyMatch(ContextResource::getSingleton)) {
            throw new IllegalArgumentException("Each application needs its own executor: move Surgepool's Resource"
                    + " elements from <GlobalNamingResources> to a <Context>");
        }
    }

    private static Stream<ContextResource> findSurgepoolResources(NamingResourcesImpl resources) {
        return Arrays.stream(resources.findResources())
                .filter(resource -> ExecutorFactory.class.getName().equals(resource.getProperty(Constants.FACTORY)));
    }
}
