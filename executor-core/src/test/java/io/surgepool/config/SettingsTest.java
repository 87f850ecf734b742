package io.surgepool.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private static final Settings NONE = Settings.defaults();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            maxThreads      | ' 50 '              | 50
            ' MAXTHREADS '  | +50                 | 50
            maxIdleTime     | 60000               | 60s
            maxIdleTime     | 500ms               | 500ms
            maxIdleTime     | ' 45 S'             | 45s
            maxIdleTime     | 2m                  | 120s
            maxIdleTime     | 1.5s                | 1500ms
            maxIdleTime     | 1h                  | 3600s
            maxQueueWait    | OFF                 | off
            maxQueueWait    | -1                  | off
            maxQueueSize    | -1                  | unbounded
            maxQueueSize    | 2147483647          | unbounded
            maxQueueSize    | 0                   | 0
            daemon          | ' False '           | false
            neverShed       | ' /health , /up/* ' | /health,/up/*
            maxQueueSize    | Integer.MAX_VALUE   | unbounded
            routeLimits     | '/a/* = 40, /b=+2'  | /a/*=40,/b=2
            routeLimits     | ''                  | ''
            routePriorities | '/a=HIGH /b/*=low'  | /a=high,/b/*=low
            dropAbandonedRequests | ' All '       | all
            neverShed       | ''                  | ''
            """)
    void valuesAreReadAsPeopleTypeThem(String name, String typed, String canonical) {
        assertThat(NONE.with(name, typed).toText().values()).containsExactly(canonical);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            maxThreads     | 0
            maxThreads     | many
            maxThreads     | 1,000
            maxThreads     | 4294967297
            maxThreads     | ''
            maxThreads     | ${threads}
            namePrefix     | ${prefix}-
            maxIdleTime    | -1
            maxIdleTime    | 1.500s
            maxIdleTime    | 0.5
            maxIdleTime    | 5 fortnights
            maxIdleTime    | 999999999999h
            maxQueueWait   | 0
            maxQueueSize   | -2
            threadPriority | 11
            daemon         | yes
            routeLimits    | /a
            routeLimits    | /a=0
            routeLimits    | a=1
            routeLimits    | /a=1,/a=2
            routeLimits    | =1
            routePriorities | /a=urgent
            dropAbandonedRequests | true
            neverShed      | health
            neverShed      | /a*
            neverShed      | *.html
            neverShed      | /a/../b
            neverShed      | /a//b
            neverShed      | /health?full
            """)
    void aBadValueIsNamedWithWhatIsAllowed(String name, String typed) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NONE.with(name, typed))
                .withMessageContainingAll(
                        name + "=\"" + typed + '"',
                        Setting.find(name).orElseThrow().allowed());
    }

    @Test
    void anUnknownNameGetsTheNearestKnownOne() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NONE.with("maxThread", "50"))
                .withMessageContainingAll("\"maxThread\"", "\"50\"", "nearest known name is maxThreads");
    }

    @Test
    void messagesStayOnOneShortLine() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NONE.with("x\ny".repeat(100_000), "1\r\n2".repeat(100_000)))
                .satisfies(failure ->
                        assertThat(failure.getMessage()).hasLineCount(1).hasSizeLessThan(2_000));
    }

    @Test
    void aVeryLongPathIsRejectedClearly() {
        assertThatIllegalArgumentException().isThrownBy(() -> NONE.with("neverShed", "/a".repeat(500_000) + "?"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void anyTextIsRejectedByNameOrReadsBackTheSame(int seed) {
        Random random = new Random(seed);
        String[] pieces = {"0", "1", "25", "99999", "-", ".", " ", "ms", "S", "m", "off", "TRUE", "/", "/*", ",", "\n"};
        int accepted = 0;
        for (int i = 0; i < 20_000; i++) {
            Setting<?> setting = Setting.all().get(random.nextInt(Setting.all().size()));
            String typed = random.ints(1 + random.nextInt(4), 0, pieces.length)
                    .mapToObj(piece -> pieces[piece])
                    .collect(Collectors.joining());
            Settings read;
            try {
                read = NONE.with(setting.name(), typed);
            } catch (IllegalArgumentException failure) {
                assertThat(failure).hasMessageStartingWith(setting + "=");
                continue;
            }
            accepted++;
            assertThat(NONE.with(setting.name(), read.format(setting))).isEqualTo(read);
            assertThat(NONE.with(" " + setting.name().toUpperCase(Locale.ROOT), "\t" + typed + " "))
                    .isEqualTo(read);
        }
        assertThat(accepted).isBetween(1_000, 19_000);
    }
}
