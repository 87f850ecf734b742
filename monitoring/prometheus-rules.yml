# Alerting rules for Surgepool; see docs/metrics.md. The timings assume a scrape interval of 15 s or less.
#
# idelta() compares the last two scrapes. Together with "for" it detects a condition that persists, whereas rate()
# would stay above zero for its whole range after a single event.
groups:
  - name: surgepool
    interval: 15s
    rules:
      # The second term covers a target that has never been scraped, for example because of a wrong password.
      - alert: SurgepoolTargetDown
        expr: |
          up == 0 and on (job, instance) last_over_time(surgepool_threads_max[6h])
          or up{job=~".*surgepool.*"} == 0
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes"
          description: The process is down or unreachable, or rejects the credentials. No other Surgepool alert can fire for it.

      # One long request is no incident. It must delay other requests, or be one of many of which none completes.
      # The latter is the only symptom on uncapped virtual threads, where nothing waits.
      - alert: SurgepoolRouteHung
        expr: |
          surgepool_route_oldest_seconds > 20
          and (
            surgepool_route_waiting > 0
            or sum without (reason) (idelta(surgepool_route_rejected_total[2m])) > 0
            or surgepool_route_running >= 10 and idelta(surgepool_route_completed_total[2m]) == 0
          )
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.method }} {{ $labels.route }} in {{ $labels.context }} hangs on {{ $labels.instance }}"
          description: The oldest request has run for {{ $value | humanizeDuration }}. The thread report shows the code that blocks it.

      - alert: SurgepoolRouteQueueing
        expr: |
          surgepool_route_waiting > 0
          unless surgepool_route_oldest_seconds > 20
        for: 30s
        labels:
          severity: warning
        annotations:
          summary: "Requests for {{ $labels.method }} {{ $labels.route }} in {{ $labels.context }} wait on {{ $labels.instance }}"
          description: "{{ $value }} requests wait. If the route runs at its limit, its back end is slow; otherwise the pool is full."

      - alert: SurgepoolRouteRejecting
        expr: idelta(surgepool_route_rejected_total{reason!="shutdown"}[2m]) > 0
        for: 30s
        labels:
          severity: warning
        annotations:
          summary: "Requests for {{ $labels.method }} {{ $labels.route }} in {{ $labels.context }} are rejected on {{ $labels.instance }}: {{ $labels.reason }}"
          description: They do not reach the application.

      # With maxQueueWait or maxQueueSize the queue stays young or empty, so rejections count as demand too.
      # Under Tomcat, progress means completed requests: tasks that only parse or reject still complete in a hang.
      - alert: SurgepoolPoolStalled
        expr: |
          surgepool_run_oldest_seconds > 5
          and (
            surgepool_queue_size > 0
            or idelta(surgepool_tasks_shed_total[2m]) > 0
            or idelta(surgepool_tasks_rejected_total[2m]) > 0
          )
          and idelta(surgepool_requests_completed_total[2m]) == 0
          and (surgepool_requests_running > 0 or idelta(surgepool_tasks_completed_total[2m]) == 0)
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "Surgepool {{ $labels.scope }} {{ $labels.name }} completes nothing on {{ $labels.instance }}"
          description: Work waits or is rejected, and the oldest task has run for {{ $value | humanizeDuration }}.

      # Uncapped virtual threads report 2147483647. Their real limit is maxConnections, 8192 by default.
      - alert: SurgepoolPoolNearlyFull
        expr: |
          avg_over_time(surgepool_threads_busy[5m])
          / (surgepool_threads_max < 2147483647 or clamp_max(surgepool_threads_max, 8192)) > 0.9
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Surgepool {{ $labels.scope }} {{ $labels.name }} is nearly full on {{ $labels.instance }}"
          description: "{{ $value | humanizePercentage }} of its capacity is in use."

      - alert: SurgepoolQueueWaitHigh
        expr: histogram_quantile(0.99, sum by (job, name, le) (rate(surgepool_queue_wait_seconds_bucket[5m]))) > 0.25
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Work waits for a thread of {{ $labels.name }} in {{ $labels.job }}"
          description: The 99th percentile of the queue wait is {{ $value | humanizeDuration }}.

      - alert: SurgepoolPoolRejecting
        expr: |
          rate(surgepool_tasks_shed_total{scope="pool"}[2m]) + rate(surgepool_tasks_rejected_total{scope="pool"}[2m]) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Surgepool pool {{ $labels.name }} rejects work on {{ $labels.instance }}"
          description: "{{ $value | humanize }} tasks per second are rejected or shed."

      - alert: SurgepoolThreadsStuck
        expr: surgepool_threads_stuck{scope="pool"} > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} threads of Surgepool pool {{ $labels.name }} are stuck on {{ $labels.instance }}"
          description: Their tasks have exceeded stuckThreshold. The log has the thread report.

      - alert: SurgepoolThreadStartFailed
        expr: increase(surgepool_threads_start_failures_total[10m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "Surgepool pool {{ $labels.name }} cannot start threads on {{ $labels.instance }}"
          description: The process has reached a limit on threads or native memory.
