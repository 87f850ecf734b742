package io.surgepool.tomcat.internal.request;

import io.surgepool.monitor.RejectionReason;
import io.surgepool.tomcat.internal.coyote.Processors;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import org.apache.catalina.Service;
import org.apache.catalina.Valve;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;

/**
 * The Engine's last valve. It answers a request that admission has rejected, so that the Engine's own valves and the
 * access log see the 503 and the application does not. During a drain it also ends the reuse of AJP connections.
 */
public final class AdmissionValve extends ValveBase {
    private final List<BiConsumer<? super Request, ? super Response>> rejectionListeners = new CopyOnWriteArrayList<>();

    public AdmissionValve() {
        super(true);
    }

    /** Calls the listener for each 503 of a started Service, after the response's status and headers are set. */
    public static void addRejectionListener(Service service, BiConsumer<? super Request, ? super Response> listener) {
        for (Valve valve : service.getContainer().getPipeline().getValves()) {
            if (valve instanceof AdmissionValve admission) {
                admission.rejectionListeners.add(listener);
            }
        }
    }

    private void notifyRejection(Request request, Response response) {
        try {
            rejectionListeners.forEach(listener -> listener.accept(request, response));
        } catch (RuntimeException failure) {
            // Not a warning, which would be repeated for every 503 of an overload.
            getContainer().getLogger().debug("A listener for rejected requests failed", failure);
        }
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        org.apache.coyote.Request coyoteRequest = request.getCoyoteRequest();
        Exchange exchange = Exchange.find(coyoteRequest);
        if (exchange == null) {
            getNext().invoke(request, response);
            return;
        }
        RejectionReason reason = exchange.rejection;
        RequestAdmission admission = exchange.admission;
        if (reason != null) {
            RejectionResponse.send(request, response, reason);
            notifyRejection(request, response);
        } else {
            getNext().invoke(request, response);
        }
        if (admission != null && admission.isDraining() && Processors.isAjp(coyoteRequest) && !request.isAsync()) {
            // The one public way to clear the reuse flag of AJP's last message. It also sets status 500.
            int status = response.getStatus();
            coyoteRequest.action(ActionCode.DISABLE_SWALLOW_INPUT, null);
            response.getCoyoteResponse().setStatus(status);
        }
    }
}
