package io.surgepool.bench;

import io.surgepool.bench.report.Report;
import java.util.List;

/** A family of measurements with one report. */
public interface Suite {
    String getName();

    List<? extends Shape> getShapes();

    List<String> getPools();

    /** Returns the arguments of the JVM that the suite runs in. */
    List<String> getJvmArguments();

    void run(Options options, Report report) throws Exception;
}
