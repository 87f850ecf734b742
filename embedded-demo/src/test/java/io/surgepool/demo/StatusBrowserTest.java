package io.surgepool.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import java.net.URI;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The status page on a real pool. */
class StatusBrowserTest {
    @AutoClose
    private static final Browser BROWSER = new Browser();

    @AutoClose
    private TestApplication application;

    @BeforeEach
    void startServer(@TempDir Path baseDirectory) throws Exception {
        application = new TestApplication(baseDirectory);
    }

    @Test
    void namesStayTextAndStacksAreReadOnlyOnRequest() {
        BROWSER.openPage(application.getAdminUri("/shop/status/"));
        BROWSER.awaitText(".verdict h2", Pattern.quote(TestApplication.POOL_NAME) + "” (is healthy|has recovered)");
        assertThat(BROWSER.getText(".executors")).contains("<i>admin</i>");
        assertThat(BROWSER.countElements("img, b, i")).isZero();
        assertThat(BROWSER.countElements("canvas")).isEqualTo(4);

        BROWSER.awaitMoreRequests("?view=json", 2);
        assertThat(BROWSER.countRequests("?view=threads")).isZero();
        BROWSER.typeKeys(".read-stacks", Keys.ENTER);
        BROWSER.awaitText(".report-status", "Read at");
        assertThat(BROWSER.countRequests("?view=threads")).isOne();
        BROWSER.assertFitsAllWidths();
        BROWSER.assertNoErrors();
    }

    @Test
    void settingsMarkChangedValuesAndDescribeThemselvesByKeyboard() {
        BROWSER.openPage(application.getAdminUri("/shop/status"));
        BROWSER.awaitText(".settings .changed", "maxThreads 11 namePrefix <b>web</b>-");
        assertThat(BROWSER.getText(".settings .changed"))
                .as("maxQueueSize was given its default value")
                .doesNotContain("maxQueueSize");

        BROWSER.typeKeys(".settings summary", Keys.ENTER);
        application.pool.set(Setting.MAX_THREADS, 12);
        BROWSER.awaitText(":focus", "maxThreads 12");
        assertThat(BROWSER.getText(".settings [open]")).contains(Setting.MAX_THREADS.description(), "Default: 200");
    }

    @Test
    void basicSignInOpensThePage() {
        String uri = application.getAdminUri("/basic/status").toString();
        BROWSER.openPage(URI.create(uri.replace("//", "//surgepool-status:secret@")));

        BROWSER.awaitText("#connection", "Live");
        BROWSER.assertNoErrors();
    }

    @Test
    void formSignInRequiresTheRoleAndAnExpiredSessionIsReported() {
        signInWithForm("clerk");
        BROWSER.awaitText("body", "needs a signed-in user with the role surgepool-status");
        application.expireSessions();

        signInWithForm("surgepool-status");
        BROWSER.awaitText("#connection", "Live");
        BROWSER.assertNoErrors();

        application.expireSessions();
        BROWSER.awaitText("#connection-alert", "reload the page if the session has expired");
    }

    @Test
    void headlineAndCauseFollowOneHangAfterAnother() {
        BROWSER.openPage(application.getAdminUri("/shop/status"));
        BROWSER.awaitText("#connection", "Live");
        application.saturatePool();
        BROWSER.awaitText(".verdict.critical", "POST /shop/quotes is hung.* 3 threads in QuoteClient.fetchQuote");
        BROWSER.awaitText(".routes tbody tr:first-child", "POST /shop/quotes ?hung 3 2 ");
        BROWSER.typeKeys(".groups [data-key*=fetchQuote] summary", Keys.ENTER);
        BROWSER.awaitMoreRequests("?view=threads", 1);
        BROWSER.awaitMoreRequests("?view=json", 1);
        assertThat(BROWSER.getText("pre")).as("the stack stays open").contains("RouteServlet.service");
        BROWSER.assertFitsAllWidths();

        TestApplication.sendRequests(application.getMainUri("/shop/reports"), TestApplication.APPLICATION_THREADS);
        application.quoteClient.setHung(false);
        BROWSER.awaitText(".verdict.critical", "POST /shop/reports is hung.* in TestApplication.renderReport");
        assertThat(BROWSER.getText(".verdict")).doesNotContain("QuoteClient");

        application.releaseReports();
        BROWSER.awaitText(".verdict.warning", "has recovered");
        assertThat(BROWSER.getText(".cause")).isEmpty();
        BROWSER.assertNoErrors();
    }

    @Test
    void fullPartitionIsDistinguishedFromFullPool() {
        application.pool.set(Setting.MAX_THREADS, 40);
        application.quoteClient.setHung(true);
        // Plain tasks, so that no route explains the load.
        for (int i = 0; i < 9; i++) {
            var _ = application.admin.submit(() -> {
                application.quoteClient.fetchQuote();
                return null;
            });
        }

        BROWSER.openPage(application.getMainUri("/shop/status"));
        BROWSER.awaitText(
                "[data-state=partition-full]",
                "Partition “<i>admin</i>” .* is full 8 of 8 threads busy; 1 waiting.* in QuoteClient.fetchQuote");
        BROWSER.assertNoErrors();
    }

    @Test
    void pageStartsAlthoughEveryRequestAfterTheDocumentFails() {
        application.stub.setErrorStatus(503);
        BROWSER.openPage(application.getAdminUri("/shop/exact"));
        BROWSER.awaitText("#connection-alert", "HTTP status 503");

        application.stub.setErrorStatus(0);
        BROWSER.awaitText(".verdict", "Pool");
        assertThat(BROWSER.getText("#connection-alert")).isEmpty();
    }

    @Test
    void outageIsAnnouncedOnceAndLeavesAGapInTheCharts() {
        BROWSER.openPage(application.getAdminUri("/shop/exact"));
        BROWSER.awaitText(".verdict", "Pool");
        BROWSER.runScript("""
                const draw = Chart.prototype.draw;
                Chart.prototype.draw = function (samples) {
                  window.hasGap = samples.some(sample => sample.gap);
                  draw.call(this, samples);
                };
                window.alertChanges = 0;
                new MutationObserver(() => window.alertChanges++).observe(
                  document.getElementById("connection-alert"), { childList: true, characterData: true, subtree: true });""");

        application.stub.setErrorStatus(503);
        BROWSER.awaitText("#connection-alert", "HTTP status 503. The data is from");
        BROWSER.awaitMoreRequests("?view=json", 2);
        assertThat(BROWSER.runScript("return window.alertChanges")).isEqualTo(1L);

        application.stub.setErrorStatus(0);
        BROWSER.awaitText("#connection", "Live");
        assertThat(BROWSER.runScript("return window.hasGap")).isEqualTo(true);
    }

    private void signInWithForm(String user) {
        BROWSER.openPage(application.getAdminUri("/form/status"));
        BROWSER.typeKeys("[name=j_username]", user, Keys.TAB, "secret", Keys.ENTER);
    }
}
