package io.surgepool.demo;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import io.surgepool.config.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The program behind take-screenshots. It runs in the module's directory, and is not a test. */
final class BrowserScreenshots {
    private static final Path OUTPUT_DIRECTORY = Path.of("target/screenshots");
    private static final Path DOCS_DIRECTORY = Path.of("../docs/images");

    private BrowserScreenshots() {}

    static void main() throws Exception {
        Logger.getLogger("").setLevel(Level.SEVERE);
        try (Browser browser = new Browser();
                Demo demo = new Demo(0, Setting.UNBOUNDED)) {
            demo.start();
            LoadGenerator generator = demo.getLoadGenerator();
            browser.openPage(demo.getPageAddress().resolve("status"));
            awaitSamples(generator, 20);
            generator.tryStartScenario(Scenario.HUNG);
            awaitSamples(generator, 5);
            browser.awaitText(".verdict", "is hung.*QuoteClient");
            saveVariants(browser, "status");

            // The baseline load stops if nothing polls while the screenshots are saved and the next page loads.
            generator.pollState();
            browser.openPage(demo.getPageAddress());
            browser.awaitText("#progress", "Surgepool served");
            awaitSamples(generator, 8);
            saveVariants(browser, "demo");
        }
    }

    private static void saveVariants(Browser browser, String name) throws IOException {
        for (String colorScheme : List.of("light", "dark")) {
            browser.setColorScheme(colorScheme);
            String prefix = name + "-" + colorScheme;
            browser.saveScreenshot(Browser.DESKTOP_WIDTH, OUTPUT_DIRECTORY.resolve(prefix + "-desktop.png"));
            browser.saveScreenshot(Browser.PHONE_WIDTH, OUTPUT_DIRECTORY.resolve(prefix + "-phone.png"));
        }
        Files.copy(
                OUTPUT_DIRECTORY.resolve(name + "-light-desktop.png"),
                DOCS_DIRECTORY.resolve(name + ".png"),
                REPLACE_EXISTING);
    }

    private static void awaitSamples(LoadGenerator generator, int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            generator.awaitNextSample();
        }
    }
}
