package io.surgepool.demo;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, found on the PATH, with a record of what its page requested. */
final class Browser implements AutoCloseable {
    static final int DESKTOP_WIDTH = 1280;
    static final int PHONE_WIDTH = 390;

    private final ChromeDriver driver;
    private final List<String> requests = new ArrayList<>();
    private String origin = "";

    Browser() {
        var options = new ChromeOptions()
                .setBinary(findExecutable("chromium", "chromium-browser"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--hide-scrollbars",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        options.setCapability(ChromeOptions.LOGGING_PREFS, Map.of(LogType.BROWSER, "ALL", LogType.PERFORMANCE, "ALL"));
        var service = new ChromeDriverService.Builder().usingDriverExecutable(findExecutable("chromedriver"));
        driver = new ChromeDriver(service.build(), options);
    }

    private static File findExecutable(String... names) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .flatMap(directory -> Stream.of(names).map(name -> new File(directory, name)))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The browser profile needs " + names[0] + " on the PATH"));
    }

    void openPage(URI page) {
        driver.get("about:blank");
        collectRequests();
        requests.clear();
        drainErrors();
        origin = "127.0.0.1:" + page.getPort();
        resizeViewport(DESKTOP_WIDTH, 900);
        driver.get(page.toString());
    }

    void clickElement(String selector) {
        driver.findElement(By.cssSelector(selector)).click();
    }

    /** The visible text of all that match. Read in one step, because the page redraws every second. */
    String getText(String selector) {
        return (String) driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
                        + ".map(e => e.innerText).join(' ').replace(/\\s+/g, ' ')",
                selector);
    }

    void awaitText(String selector, String pattern) {
        TestHttpClient.awaitCondition()
                .untilAsserted(() -> assertThat(getText(selector)).containsPattern(pattern));
    }

    long countElements(String selector) {
        return (Long) driver.executeScript("return document.querySelectorAll(arguments[0]).length", selector);
    }

    /** Every address that the page has requested, blocked ones included. */
    List<String> collectRequests() {
        for (LogEntry entry : driver.manage().logs().get(LogType.PERFORMANCE)) {
            JsonObject event =
                    JsonParser.parseString(entry.getMessage()).getAsJsonObject().getAsJsonObject("message");
            if (event.get("method").getAsString().equals("Network.requestWillBeSent")) {
                JsonObject request = event.getAsJsonObject("params").getAsJsonObject("request");
                requests.add(request.get("url").getAsString());
            }
        }
        return List.copyOf(requests);
    }

    private List<String> drainErrors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                .map(LogEntry::getMessage)
                .toList();
    }

    /** Checks that no script failed, the Content-Security-Policy blocked nothing, and no request left the page's origin. */
    void assertNoErrors() {
        assertThat(drainErrors()).isEmpty();
        assertThat(collectRequests())
                .filteredOn(address -> !address.startsWith("data:"))
                .isNotEmpty()
                .allMatch(address -> address.matches("http://([^/]*@)?" + origin + "/.*"));
    }

    long countRequests(String urlSuffix) {
        return collectRequests().stream().filter(url -> url.endsWith(urlSuffix)).count();
    }

    void awaitMoreRequests(String urlSuffix, int count) {
        long expectedCount = countRequests(urlSuffix) + count;
        TestHttpClient.awaitCondition().until(() -> countRequests(urlSuffix) >= expectedCount);
    }

    /** Focuses an element and types into it. */
    void typeKeys(String selector, CharSequence... keys) {
        runScript("document.querySelector(arguments[0]).focus()", selector);
        pressKeys(keys);
    }

    void pressKeys(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    Object runScript(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    /** Checks that the page does not scroll horizontally on a phone, a tablet or a desktop. */
    void assertFitsAllWidths() {
        List.of(PHONE_WIDTH, 1020, DESKTOP_WIDTH).forEach(this::setViewportWidth);
    }

    /** {@code colorScheme} is light or dark. */
    void setColorScheme(String colorScheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colorScheme))));
    }

    /** Resizes the viewport, and waits until the page and its charts fit it. */
    void setViewportWidth(int width) {
        resizeViewport(width, 900);
        TestHttpClient.awaitCondition()
                .alias("the page and its charts fit " + width + " pixels")
                .until(() -> (Boolean) runScript("""
                        return document.documentElement.scrollWidth <= arguments[0]
                          && [...document.querySelectorAll(".uplot")].every(plot =>
                            plot.querySelector(".u-wrap").offsetWidth === plot.parentNode.clientWidth)""", width));
    }

    void saveScreenshot(int width, Path file) throws IOException {
        setViewportWidth(width);
        resizeViewport(width, (Long) runScript("return document.body.offsetHeight + 1"));
        Files.createDirectories(file.toAbsolutePath().getParent());
        Files.write(file, driver.getScreenshotAs(OutputType.BYTES));
    }

    private void resizeViewport(long width, long height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
