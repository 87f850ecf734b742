package io.surgepool.boot;

import static io.surgepool.boot.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class VirtualThreadsTest {
    private static final String BOOT_SWITCH = "spring.threads.virtual.enabled=true";

    @Test
    void bootSwitchIgnoresTheMaximum() {
        try (RunningApplication application = RunningApplication.start(BOOT_SWITCH, "server.tomcat.threads.max=3")) {
            var responses = application.occupyThreads(250, "");
            assertThat(application.pool().getActiveCount()).isEqualTo(250);
            application.release();

            assertThat(responses)
                    .allSatisfy(response -> assertThat(response.join().body()).startsWith("VirtualThread"));
        }
    }

    @Test
    void surgepoolMaximumApplies() {
        try (RunningApplication application = RunningApplication.start(BOOT_SWITCH, "surgepool.max-threads=3")) {
            application.occupyThreads(3, "");
            var fourth = application.client().send("/thread");
            waitUntil(() -> application.pool().getQueueSize() == 1);
            application.release();

            assertThat(fourth.join().body()).startsWith("VirtualThread");
        }
    }

    @Test
    void surgepoolSwitchOverridesBootSwitch() {
        try (RunningApplication application =
                RunningApplication.start(BOOT_SWITCH, "surgepool.virtual-threads=false")) {
            assertThat(application.client().get("/thread").body())
                    .startsWith("Thread[")
                    .contains("-exec-");
            assertThat(application.pool().getMaxThreads()).isEqualTo(200);
        }
    }
}
