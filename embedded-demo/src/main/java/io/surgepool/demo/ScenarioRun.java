package io.surgepool.demo;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One run of a scenario: the incident, then recovery until neither executor has a backlog. Its totals count the
 * requests sent during the incident. Guarded by the {@link LoadGenerator}.
 */
final class ScenarioRun {
    private static final long MAX_RECOVERY_MILLIS = 60_000;

    enum Phase {
        INCIDENT,
        RECOVERY,
        FINISHED
    }

    /** The requests to the scenario's route, and those to all other routes. */
    record Totals(RequestRecorder.Summary affected, RequestRecorder.Summary others) {}

    /** Times are epoch milliseconds. {@code endTime} ends the incident; {@code summary} is set when the run finishes. */
    record Progress(
            String scenario,
            Phase phase,
            long startTime,
            @Nullable Long endTime,
            Totals stock,
            Totals surgepool,
            @Nullable String summary) {}

    /** The recorders behind one executor's {@link Totals}. */
    final class Recorders {
        private final RequestRecorder affected = new RequestRecorder();
        private final RequestRecorder others = new RequestRecorder();

        RequestRecorder getRecorder(Route route) {
            return route == scenario.route ? affected : others;
        }

        private Totals createTotals() {
            return new Totals(affected.createSummary(), others.createSummary());
        }

        private boolean isComplete() {
            return affected.createSummary().isComplete()
                    && others.createSummary().isComplete();
        }
    }

    final Scenario scenario;
    final Recorders stock = new Recorders();
    final Recorders surgepool = new Recorders();
    private final long startTime = System.currentTimeMillis();
    private @Nullable Long endTime;
    private Phase phase = Phase.INCIDENT;
    private long incidentMillis;
    private long recoveryMillis;

    ScenarioRun(Scenario scenario) {
        this.scenario = scenario;
    }

    Phase getPhase() {
        return phase;
    }

    void advanceTime(long millis, boolean hasBacklog) {
        if (phase == Phase.INCIDENT) {
            incidentMillis += millis;
            if (incidentMillis >= scenario.durationMillis) {
                endIncident();
            }
        } else if (phase == Phase.RECOVERY) {
            recoveryMillis += millis;
            if ((!hasBacklog || recoveryMillis >= MAX_RECOVERY_MILLIS)
                    && stock.isComplete()
                    && surgepool.isComplete()) {
                phase = Phase.FINISHED;
            }
        }
    }

    void endIncident() {
        if (phase == Phase.INCIDENT) {
            phase = Phase.RECOVERY;
            endTime = System.currentTimeMillis();
        }
    }

    Progress getProgress() {
        Totals stockTotals = stock.createTotals();
        Totals surgepoolTotals = surgepool.createTotals();
        String summary = phase == Phase.FINISHED ? describeOutcome(stockTotals, surgepoolTotals) : null;
        return new Progress(scenario.toString(), phase, startTime, endTime, stockTotals, surgepoolTotals, summary);
    }

    private String describeOutcome(Totals stockTotals, Totals surgepoolTotals) {
        String earlyStop = incidentMillis < scenario.durationMillis
                ? String.format(Locale.ROOT, ", stopped early after %.1f s", incidentMillis / 1000.0)
                : "";
        return String.format(
                Locale.ROOT,
                "%s%s: of %,d requests to routes other than %s, Surgepool served %,d in time and the stock executor"
                        + " %,d; of %,d to %s, Surgepool served %,d and the stock executor %,d.",
                scenario.title,
                earlyStop,
                surgepoolTotals.others.sent(),
                scenario.route,
                surgepoolTotals.others.served(),
                stockTotals.others.served(),
                surgepoolTotals.affected.sent(),
                scenario.route,
                surgepoolTotals.affected.served(),
                stockTotals.affected.served());
    }
}
