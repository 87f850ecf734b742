package io.surgepool.tomcat.inject;

import io.surgepool.internal.util.Strings;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import org.apache.catalina.Context;
import org.jspecify.annotations.Nullable;

/** The executors that one web application may use. It works from Tomcat's lib directory and from inside a WAR. */
public final class ExecutorDirectory {
    private final @Nullable Context context;
    private final Map<String, ExecutorService> executors;

    private ExecutorDirectory(@Nullable Context context, Map<String, ExecutorService> executors) {
        this.context = context;
        this.executors = executors;
    }

    /** Returns the directory of the calling thread's application, by its context class loader. It may be empty. */
    public static ExecutorDirectory current() {
        Class<?> serverClass;
        try {
            serverClass = Class.forName(Applications.class.getName(), true, Context.class.getClassLoader());
        } catch (ClassNotFoundException _) {
            return new ExecutorDirectory(null, Map.of());
        }
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        Optional<?> found = (Optional<?>) invokeStatic(serverClass, "findContext", ClassLoader.class, loader);
        if (!(found.orElse(null) instanceof Context context)) {
            return new ExecutorDirectory(null, Map.of());
        }
        @SuppressWarnings("unchecked")
        var executors = (Map<String, ExecutorService>) invokeStatic(serverClass, "executorsOf", Context.class, context);
        return new ExecutorDirectory(context, executors);
    }

    private static Object invokeStatic(Class<?> owner, String method, Class<?> parameter, @Nullable Object argument) {
        try {
            return owner.getMethod(method, parameter).invoke(null, argument);
        } catch (InvocationTargetException e) {
            throw new IllegalStateException(e.getTargetException().getMessage(), e);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The versions of Surgepool in Tomcat and in the WAR are incompatible", e);
        }
    }

    /** Returns the names of the pools and partitions, in the order of their declaration. */
    public Set<String> names() {
        return executors.keySet();
    }

    /**
     * Returns the executor of this name.
     *
     * @throws IllegalArgumentException if there is none; the message lists the known names
     */
    public ExecutorService get(String name) {
        ExecutorService executor = executors.get(name.strip());
        if (executor == null) {
            throw new IllegalArgumentException(describeUnknown(name));
        }
        return executor;
    }

    /** Returns the message for a name that is not among {@link #names}. */
    public String describeUnknown(String name) {
        return "No Surgepool executor is named " + Strings.quote(name) + ". " + describeKnownNames();
    }

    private String describeKnownNames() {
        if (context == null) {
            return "None is known here: this needs a web application's thread, surgepool-tomcat.jar in Tomcat's lib"
                    + " directory, and <Listener className=\"io.surgepool.tomcat.SurgeListener\"/> under <Server>";
        }
        List<String> currentDirectory = names().stream().map(Strings::quote).toList();
        return "The pools and partitions of this application's Service are " + currentDirectory;
    }

    /** Returns the application, unless the thread had none or Tomcat has no {@code SurgeListener}. */
    public Optional<Context> context() {
        return Optional.ofNullable(context);
    }
}
