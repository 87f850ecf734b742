package example;

import java.time.Duration;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Nothing here names Surgepool: the starter in pom.xml is the whole setup. */
@SpringBootApplication
@RestController
public class BootApplication {
    public static void main(String[] args) {
        SpringApplication.run(BootApplication.class, args);
    }

    @GetMapping("/")
    String getThreadName() {
        return Thread.currentThread().getName();
    }

    /** Simulates a call to a slow back end. Load it, and read /actuator/surgepool. */
    @GetMapping("/quotes/{id}")
    String getQuote(@PathVariable("id") long id) throws InterruptedException {
        Thread.sleep(Duration.ofSeconds(5));
        return "Quote " + id;
    }
}
