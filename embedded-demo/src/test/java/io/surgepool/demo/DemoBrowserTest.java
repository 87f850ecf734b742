package io.surgepool.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class DemoBrowserTest {
    private static final String ENABLED_SCENARIOS = "#scenarios [aria-disabled=false]";

    @AutoClose
    private static final Browser BROWSER = new Browser();

    @AutoClose
    private Demo demo;

    @BeforeEach
    void openDemo() throws Exception {
        demo = new Demo(0, Setting.UNBOUNDED);
        demo.start();
        BROWSER.openPage(demo.getPageAddress());
        BROWSER.awaitText("#progress", "Choose a scenario");
    }

    @Test
    void keyboardStartsAndStopsAScenarioWithoutLosingFocus() {
        assertThat(BROWSER.countElements(ENABLED_SCENARIOS)).isEqualTo(Scenario.values().length);

        BROWSER.typeKeys("#hung", Keys.ENTER, Keys.ENTER);
        BROWSER.awaitText("#totals", "/quotes Stock 0 0 [1-9]");
        assertThat(BROWSER.countRequests("/run/hung")).isOne();
        assertThat(BROWSER.countElements(ENABLED_SCENARIOS)).isZero();
        assertThat(BROWSER.countElements("#hung:focus")).isOne();

        BROWSER.typeKeys("#stop", Keys.ENTER);
        BROWSER.awaitText("#progress", "Hung route, stopped early after .* Surgepool served \\d+");
        assertThat(BROWSER.countElements("#stop:focus")).isOne();
        assertThat(BROWSER.countElements(ENABLED_SCENARIOS)).isEqualTo(Scenario.values().length);
        BROWSER.assertFitsAllWidths();
        BROWSER.setViewportWidth(Browser.PHONE_WIDTH);
        assertThat((Long) BROWSER.runScript("return document.getElementById('totals').offsetHeight"))
                .as("both executors' totals fit one phone screen")
                .isBetween(1L, 300L);
        BROWSER.assertNoErrors();
    }

    @Test
    void chartsMarkTheScenarioAndClipNoLabel() {
        BROWSER.runScript("""
                window.labels = new Set();
                window.clippedLabels = new Set();
                const fillText = CanvasRenderingContext2D.prototype.fillText;
                CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
                  window.labels.add(text.trim());
                  // A time label can be centered on the right edge of the plot area.
                  const plotArea = this.canvas.parentNode.querySelector(".u-over");
                  const rightEdge = plotArea.offsetLeft + plotArea.offsetWidth;
                  if (text.includes(":") && rightEdge + this.measureText(text).width / 2 > this.canvas.width) {
                    window.clippedLabels.add(text);
                  }
                  fillText.call(this, text, x, y);
                };""");

        BROWSER.clickElement("#spike");

        TestHttpClient.awaitCondition()
                .until(() -> (Boolean) BROWSER.runScript("return labels.has('start') && labels.has('end')"));
        assertThat(BROWSER.runScript("return [...labels].join()").toString()).containsPattern("\\d\\d:\\d\\d:\\d\\d");
        assertThat(BROWSER.runScript("return [...clippedLabels].join()")).isEqualTo("");
    }

    @Test
    void conflictWithAnotherTabShowsTheRunningScenario() {
        demo.getLoadGenerator().tryStartScenario(Scenario.HUNG);

        // As if the button were pressed before the next poll disabled it.
        Object progress = BROWSER.runScript("""
                const button = document.getElementById("spike");
                button.setAttribute("aria-disabled", false);
                return sendCommand(button, "run/spike").then(() => document.getElementById("progress").textContent);""");

        assertThat(progress).isEqualTo("Hung route: running.");
    }

    @Test
    void pageFollowsARestartWithOtherFlags() throws Exception {
        assertThat(BROWSER.getText("#setup")).contains("default settings");
        int port = demo.getPageAddress().getPort();
        demo.close();
        BROWSER.awaitText("#connection-alert", "Is the demo still running");

        demo = new Demo(port, 50);
        demo.start();
        BROWSER.awaitText("#setup", "a queue of 50");
    }
}
