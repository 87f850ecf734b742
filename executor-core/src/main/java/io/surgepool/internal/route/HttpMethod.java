package io.surgepool.internal.route;

/** The methods that routes distinguish. A client can send any token, so all others are {@link #OTHER}. */
public enum HttpMethod {
    GET,
    POST,
    PUT,
    DELETE,
    PATCH,
    HEAD,
    OPTIONS,
    OTHER;

    /** Returns the constant for a case-sensitive method token. */
    public static HttpMethod fromToken(String token) {
        return switch (token) {
            case "GET" -> GET;
            case "POST" -> POST;
            case "PUT" -> PUT;
            case "DELETE" -> DELETE;
            case "PATCH" -> PATCH;
            case "HEAD" -> HEAD;
            case "OPTIONS" -> OPTIONS;
            default -> OTHER;
        };
    }
}
