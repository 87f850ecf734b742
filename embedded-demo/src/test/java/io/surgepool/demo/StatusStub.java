package io.surgepool.demo;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;

/** Replaces the status page's JSON, for states that a test cannot produce on demand. It is inactive until set. */
final class StatusStub extends ValveBase {
    private static final String IDLE_STATISTICS = """
            {statistics: {busyThreads: 0, maxThreads: 200, queued: 0, oldestQueuedMillis: 0, oldestRunningMillis: 0,
              queueWait: {p99Millis: 0}, runTime: {maxMillis: 0}, requests: {routes: []}}, partitions: [], name: web}""";
    private static final String IDLE_ROUTE = """
            {application: '/', method: GET, template: '/a', running: 0, waiting: 0, limit: 200, limitSource: none,
             oldestRunningMillis: 0, completed: 0, rejected: {queue-timeout: 0, client-disconnected: 0}}""";

    private record Patch(JsonObject status, List<String> poolPatches) {}

    private final AtomicInteger responseCount = new AtomicInteger();
    private volatile Patch patch;
    private volatile int errorStatus;

    /**
     * Serves a real response with one idle pool for each patch, which is merged into it. A patch is lenient JSON in
     * which {@code ++} stands for a counter that increases with each response.
     */
    void setPools(JsonObject realStatus, String... poolPatches) {
        patch = new Patch(realStatus, List.of(poolPatches));
    }

    /** Makes every request with a query fail with this status, or for 0 ends that. */
    void setErrorStatus(int errorStatus) {
        this.errorStatus = errorStatus;
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        if (errorStatus != 0 && request.getQueryString() != null) {
            response.setStatus(errorStatus);
        } else if (patch != null && "view=json".equals(request.getQueryString())) {
            response.setContentType("application/json;charset=UTF-8");
            response.getWriter().print(createStatus(patch));
        } else {
            getNext().invoke(request, response);
        }
    }

    private JsonObject createStatus(Patch current) {
        String counter = String.valueOf(10 * responseCount.incrementAndGet());
        JsonObject status = current.status.deepCopy();
        JsonArray pools = new JsonArray();
        for (String poolPatch : current.poolPatches) {
            JsonObject pool =
                    status.getAsJsonArray("pools").get(0).getAsJsonObject().deepCopy();
            mergeObject(pool, parseObject(IDLE_STATISTICS));
            mergeObject(pool, parseObject(poolPatch.replace("++", counter)));
            if (pool.get("statistics") instanceof JsonObject statistics) {
                statistics
                        .getAsJsonObject("requests")
                        .getAsJsonArray("routes")
                        .asList()
                        .replaceAll(route -> mergeObject(parseObject(IDLE_ROUTE), route.getAsJsonObject()));
            }
            pools.add(pool);
        }
        status.add("pools", pools);
        status.addProperty("time", System.currentTimeMillis());
        return status;
    }

    private static JsonObject parseObject(String json) {
        return JsonParser.parseString(json).getAsJsonObject();
    }

    private static JsonElement mergeObject(JsonObject target, JsonObject source) {
        source.asMap()
                .forEach((name, value) -> target.add(
                        name,
                        target.get(name) instanceof JsonObject nested && value instanceof JsonObject nestedSource
                                ? mergeObject(nested, nestedSource)
                                : value));
        return target;
    }
}
