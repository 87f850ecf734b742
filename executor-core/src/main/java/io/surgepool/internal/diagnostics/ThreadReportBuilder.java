package io.surgepool.internal.diagnostics;

import io.surgepool.internal.route.RouteKey;
import io.surgepool.internal.util.Strings;
import io.surgepool.internal.worker.RunningTask;
import io.surgepool.internal.worker.TaskRunner;
import io.surgepool.internal.worker.Worker;
import io.surgepool.monitor.ThreadReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Groups busy threads by their route and their innermost application frame. */
final class ThreadReportBuilder {
    private static final int MAX_FRAMES = 40;

    private static final List<String> JDK = List.of("java.", "javax.", "jdk.", "sun.", "com.sun.");

    /** Code that an application waits in, but that is not the application: frameworks, drivers, clients. */
    private static final List<String> LIBRARIES = List.of("""
            io.surgepool.internal. io.surgepool.tomcat. jakarta. kotlin. kotlinx. scala. groovy. org.codehaus.groovy.
            org.apache. org.springframework. org.hibernate. org.jboss. org.eclipse. org.glassfish. org.mybatis.
            org.jooq. com.zaxxer. com.mchange. org.postgresql. com.mysql. org.mariadb. oracle. com.microsoft.sqlserver.
            com.ibm.db2. org.h2. org.sqlite. com.mongodb. redis.clients. io.lettuce. org.redisson. com.rabbitmq.
            com.datastax. io.netty. io.grpc. okhttp3. okio. feign. retrofit2. reactor. io.reactivex.
            software.amazon. com.amazonaws. com.google.common. com.fasterxml. tools.jackson. com.github.benmanes.
            io.github.resilience4j. io.micrometer. io.opentelemetry. ch.qos.logback. org.slf4j.""".split("\\s+"));

    private record GroupKey(
            String className, String methodName, @Nullable RouteKey route) {}

    private record Sample(long runningNanos, List<StackTraceElement> stack) {}

    private ThreadReportBuilder() {}

    static ThreadReport build(List<RunningTask> tasks) {
        Map<Thread, RouteKey> routes = findRoutes(tasks);
        Map<GroupKey, List<Sample>> groups = new HashMap<>();
        Map<Thread, List<StackTraceElement>> stacks = new HashMap<>();
        tasks.forEach(task -> stacks.put(task.thread(), readTaskFrames(task.thread())));
        Map<Thread, RouteKey> laterRoutes = findRoutes(tasks);
        for (RunningTask task : tasks) {
            List<StackTraceElement> stack = stacks.getOrDefault(task.thread(), List.of());
            // A thread that went on to another route meanwhile could have the stack of either.
            if (!stack.isEmpty() && Objects.equals(routes.get(task.thread()), laterRoutes.get(task.thread()))) {
                StackTraceElement frame = findApplicationFrame(stack);
                GroupKey key = new GroupKey(frame.getClassName(), frame.getMethodName(), routes.get(task.thread()));
                groups.computeIfAbsent(key, _ -> new ArrayList<>()).add(new Sample(task.runningNanos(), stack));
            }
        }
        return new ThreadReport(groups.entrySet().stream()
                .map(group -> createGroup(group.getKey(), group.getValue()))
                .sorted(Comparator.comparingInt(ThreadReport.Group::threads)
                        .thenComparing(ThreadReport.Group::longest)
                        .reversed())
                .toList());
    }

    /** Returns the frames of the thread's task, or none if the task has ended since it was sampled. */
    private static List<StackTraceElement> readTaskFrames(Thread thread) {
        List<StackTraceElement> frames = new ArrayList<>();
        for (StackTraceElement frame : thread.getStackTrace()) {
            if (frame.getClassName().equals(TaskRunner.class.getName())) {
                break;
            } else if (frame.getClassName().equals(Worker.class.getName())) {
                return List.of();
            }
            frames.add(frame);
        }
        return frames;
    }

    static Map<Thread, RouteKey> findRoutes(List<RunningTask> tasks) {
        Map<Thread, RouteKey> routes = new HashMap<>();
        tasks.stream()
                .map(RunningTask::partition)
                .distinct()
                .forEach(partition -> routes.putAll(partition.metrics.getRoutesByThread()));
        return routes;
    }

    private static ThreadReport.Group createGroup(GroupKey key, List<Sample> samples) {
        Sample oldest = Collections.max(samples, Comparator.comparingLong(Sample::runningNanos));
        String simpleName = key.className.substring(key.className.lastIndexOf('.') + 1);
        return new ThreadReport.Group(
                Strings.escape(simpleName + "." + key.methodName),
                samples.size(),
                Duration.ofNanos(oldest.runningNanos),
                oldest.stack.stream()
                        .limit(MAX_FRAMES)
                        .map(StackTraceElement::toString)
                        .toList(),
                key.route == null ? "" : Strings.escape(key.route.application()),
                key.route == null ? "" : Strings.escape(key.route.toString()));
    }

    /** Falls back to the innermost library frame, and then to the innermost frame. */
    private static StackTraceElement findApplicationFrame(List<StackTraceElement> stack) {
        List<StackTraceElement> outsideJdk =
                stack.stream().filter(frame -> !isIn(JDK, frame)).toList();
        return outsideJdk.stream()
                .filter(frame -> !isIn(LIBRARIES, frame))
                .findFirst()
                .orElse(outsideJdk.isEmpty() ? stack.getFirst() : outsideJdk.getFirst());
    }

    private static boolean isIn(List<String> packages, StackTraceElement frame) {
        return packages.stream().anyMatch(frame.getClassName()::startsWith);
    }
}
