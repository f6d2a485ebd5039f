package fairlead.e2e.scenarios.dashboard;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import fairlead.api.Json;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Ports;
import fairlead.sandbox.host.Processes;
import fairlead.sandbox.host.ServerProcess;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.ImmutableCapabilities;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.remote.RemoteWebDriver;

/** A headless Chromium from the PATH. Selenium is only given the address of its driver, and so downloads nothing. */
final class Browser implements AutoCloseable {
    private static final String MISSING = "The dashboard's tests need Chromium and chromedriver on the PATH."
            + " On Debian: apt-get install chromium chromium-driver.";

    private final Processes processes;
    private final RemoteWebDriver driver;

    /** Skips the test if there is no browser, unless CI is true. */
    Browser(String name) {
        Host host = Host.current();
        Optional<Path> chromium = Stream.of("chromium", "chromium-browser", "google-chrome")
                .flatMap(program -> host.onPath(program).stream())
                .findFirst();
        Optional<Path> chromedriver = host.onPath("chromedriver");
        boolean present = chromium.isPresent() && chromedriver.isPresent();
        assumeTrue(present || "true".equals(host.environment().get("CI")), MISSING);
        assertThat(present).withFailMessage(MISSING).isTrue();

        processes = new Processes(host);
        int port = Ports.free();
        Disk.delete(logs().resolve(name + "-browser.log"));
        ServerProcess server = processes.start(
                name + "-browser", logs(), List.of(chromedriver.get().toString(), "--port=" + port), Map.of());
        server.await("chromedriver to listen", () -> Disk.read(server.log()).contains("started successfully"));
        driver = new RemoteWebDriver(
                loopback(port),
                new ImmutableCapabilities(
                        "browserName", "chrome",
                        "goog:chromeOptions", Map.of("binary", chromium.get().toString(), "args", flags()),
                        "goog:loggingPrefs", Map.of("browser", "ALL", "performance", "ALL")),
                /* enableTracing= */ false);
        resize(1440, 900);
    }

    static Path logs() {
        return Disk.directory(Build.current().root().resolve("e2e/target/dashboard"));
    }

    private static URL loopback(int port) {
        try {
            return URI.create("http://" + Ports.LOOPBACK + ":" + port).toURL();
        } catch (MalformedURLException e) {
            throw new IllegalStateException(e);
        }
    }

    private List<String> flags() {
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + Ports.LOOPBACK,
                // The browser ends when this pipe closes, however its driver does.
                "--remote-debugging-pipe",
                "--user-data-dir=" + processes.scratch().resolve("profile")));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }
        return flags;
    }

    void open(String url) {
        driver.get(url);
    }

    String url() {
        return driver.getCurrentUrl();
    }

    void back() {
        driver.navigate().back();
    }

    void reload() {
        driver.navigate().refresh();
    }

    void resize(int width, int height) {
        driver.manage().window().setSize(new Dimension(width, height));
    }

    void click(String selector) {
        driver.findElement(By.cssSelector(selector)).click();
    }

    /** Types wherever the focus is. */
    void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    /** The visible text of all matching elements, on one line. */
    String text(String selector) {
        return run("return [...document.querySelectorAll(arguments[0])].map(e => e.innerText).join(' ')", selector)
                .toString()
                .replaceAll("\\s+", " ");
    }

    void awaitText(String selector, String... parts) {
        eventually(() -> assertThat(text(selector)).as(selector).contains(parts));
    }

    long count(String selector) {
        return (Long) run("return document.querySelectorAll(arguments[0]).length", selector);
    }

    /** A promise that the script returns is waited for. */
    Object run(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    /** What pages have asked for since the last call, answered or not. The browser's own pages are left out. */
    List<String> requests() {
        return driver.manage().logs().get("performance").getAll().stream()
                .map(entry -> Json.MAPPER.readTree(entry.getMessage()).path("message"))
                .filter(event -> Json.text(event.path("method")).equals("Network.requestWillBeSent"))
                .filter(event -> Json.text(event.at("/params/documentURL")).startsWith("http"))
                .map(event -> Json.text(event.at("/params/request/url")))
                .toList();
    }

    /** Script errors and breaches of the content security policy since the last call. */
    List<String> errors() {
        return driver.manage().logs().get("browser").getAll().stream()
                .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                .map(LogEntry::getMessage)
                .filter(message -> !message.matches(".*/api/.* Failed to load resource.*"))
                .toList();
    }

    @Override
    public void close() {
        try (processes) {
            driver.quit();
        }
    }
}
