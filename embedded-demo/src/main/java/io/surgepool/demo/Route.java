package io.surgepool.demo;

import java.util.Locale;

/** The routes of the demo's application. */
enum Route {
    /** Has no back end. */
    CATALOG,
    /** Queries the {@link Database}. */
    ORDERS,
    /** Calls the {@link QuoteClient}. */
    QUOTES;

    /** Returns the path, such as {@code /orders}. */
    @Override
    public String toString() {
        return "/" + name().toLowerCase(Locale.ROOT);
    }
}
