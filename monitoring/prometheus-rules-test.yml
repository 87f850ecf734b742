# Run with: promtool test rules monitoring/prometheus-rules-test.yml
# Each case lists every alert that fires at a time, so it also fails if a wrong one does.
rule_files: [prometheus-rules.yml]
evaluation_interval: 15s
tests:
  - name: one route hangs from time 0 while another completes requests
    interval: 15s
    input_series:
      - {series: 'surgepool_route_oldest_seconds{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '0+15x20'}
      - {series: 'surgepool_route_waiting{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '0+50x20'}
      - {series: 'surgepool_route_running{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '0 190x20'}
      - {series: 'surgepool_route_completed_total{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '0x20'}
      - {series: 'surgepool_route_oldest_seconds{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/catalog"}', values: '0x20'}
      - {series: 'surgepool_route_waiting{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/catalog"}', values: '0x20'}
      - {series: 'surgepool_route_running{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/catalog"}', values: '2x20'}
      - {series: 'surgepool_route_completed_total{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/catalog"}', values: '0+100x20'}
      - {series: 'surgepool_run_oldest_seconds{job="shop",instance="a",name="web",scope="pool"}', values: '0+15x20'}
      - {series: 'surgepool_queue_size{job="shop",instance="a",name="web",scope="pool"}', values: '0+50x20'}
      - {series: 'surgepool_requests_running{job="shop",instance="a",name="web",scope="pool"}', values: '192x20'}
      - {series: 'surgepool_requests_completed_total{job="shop",instance="a",name="web",scope="pool"}', values: '0+100x20'}
      - {series: 'surgepool_threads_stuck{job="shop",instance="a",name="web",scope="pool"}', values: '0x4 190x20'}
    promql_expr_test:
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 15s
        exp_samples: []
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{alertname="SurgepoolRouteHung",route="/quote"}', value: 1}
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="SurgepoolRouteHung",route="/quote"}', value: 1}
          - {labels: '{alertname="SurgepoolThreadsStuck"}', value: 1}
    alert_rule_test:
      - alertname: SurgepoolRouteHung
        eval_time: 45s
        exp_alerts:
          - exp_labels: {severity: critical, job: shop, instance: a, name: web, scope: pool, context: /shop, method: GET, route: /quote}
            exp_annotations:
              summary: GET /quote in /shop hangs on a
              description: The oldest request has run for 45s. The thread report shows the code that blocks it.

  - name: every thread hangs with maxQueueWait=500ms, so scrapes find an empty queue
    interval: 15s
    input_series:
      - {series: 'surgepool_route_oldest_seconds{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '0+15x30'}
      - {series: 'surgepool_route_waiting{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '0x30'}
      - {series: 'surgepool_route_running{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '4x30'}
      - {series: 'surgepool_route_rejected_total{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote",reason="queue-timeout"}', values: '0+30x30'}
      - {series: 'surgepool_run_oldest_seconds{job="shop",instance="a",name="web",scope="pool"}', values: '0+15x30'}
      - {series: 'surgepool_queue_size{job="shop",instance="a",name="web",scope="pool"}', values: '0x30'}
      - {series: 'surgepool_tasks_shed_total{job="shop",instance="a",name="web",scope="pool"}', values: '0+30x30'}
      - {series: 'surgepool_tasks_rejected_total{job="shop",instance="a",name="web",scope="pool"}', values: '0x30'}
      - {series: 'surgepool_tasks_completed_total{job="shop",instance="a",name="web",scope="pool"}', values: '0+30x30'}
      - {series: 'surgepool_requests_running{job="shop",instance="a",name="web",scope="pool"}', values: '4x30'}
      - {series: 'surgepool_requests_completed_total{job="shop",instance="a",name="web",scope="pool"}', values: '7x30'}
    promql_expr_test:
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 45s
        exp_samples:
          - {labels: '{alertname="SurgepoolRouteHung",route="/quote"}', value: 1}
          - {labels: '{alertname="SurgepoolRouteRejecting",route="/quote"}', value: 1}
          - {labels: '{alertname="SurgepoolPoolStalled"}', value: 1}
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="SurgepoolRouteHung",route="/quote"}', value: 1}
          - {labels: '{alertname="SurgepoolRouteRejecting",route="/quote"}', value: 1}
          - {labels: '{alertname="SurgepoolPoolStalled"}', value: 1}
          - {labels: '{alertname="SurgepoolPoolRejecting"}', value: 1}

  - name: a route hangs on uncapped virtual threads, where nothing waits
    interval: 15s
    input_series:
      - {series: 'surgepool_route_oldest_seconds{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '0+15x80'}
      - {series: 'surgepool_route_waiting{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '0x80'}
      - {series: 'surgepool_route_running{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '8000x80'}
      - {series: 'surgepool_route_completed_total{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '9x80'}
      - {series: 'surgepool_threads_busy{job="shop",instance="a",name="web",scope="pool"}', values: '8000x80'}
      - {series: 'surgepool_threads_max{job="shop",instance="a",name="web",scope="pool"}', values: '2147483647x80'}
    promql_expr_test:
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{alertname="SurgepoolRouteHung",route="/quote"}', value: 1}
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="SurgepoolRouteHung",route="/quote"}', value: 1}
          - {labels: '{alertname="SurgepoolPoolNearlyFull"}', value: 1}

  - name: a slow database fills a pool of platform threads
    interval: 15s
    input_series:
      - {series: 'surgepool_route_oldest_seconds{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '3x80'}
      - {series: 'surgepool_route_waiting{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '0 80x80'}
      - {series: 'surgepool_threads_busy{job="shop",instance="a",name="web",scope="pool"}', values: '195x80'}
      - {series: 'surgepool_threads_max{job="shop",instance="a",name="web",scope="pool"}', values: '200x80'}
      - {series: 'surgepool_queue_wait_seconds_bucket{job="shop",instance="a",name="web",scope="pool",le="0.25"}', values: '0+10x80'}
      - {series: 'surgepool_queue_wait_seconds_bucket{job="shop",instance="a",name="web",scope="pool",le="5.0"}', values: '0+100x80'}
      - {series: 'surgepool_queue_wait_seconds_bucket{job="shop",instance="a",name="web",scope="pool",le="+Inf"}', values: '0+100x80'}
    promql_expr_test:
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 45s
        exp_samples:
          - {labels: '{alertname="SurgepoolRouteQueueing",route="/quote"}', value: 1}
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="SurgepoolRouteQueueing",route="/quote"}', value: 1}
          - {labels: '{alertname="SurgepoolPoolNearlyFull"}', value: 1}
          - {labels: '{alertname="SurgepoolQueueWaitHigh"}', value: 1}

  - name: a healthy server with a long download, a short burst, one disconnect and a high explicit maxThreads
    interval: 15s
    input_series:
      - {series: 'surgepool_route_oldest_seconds{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '0+15x60'}
      - {series: 'surgepool_route_waiting{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '0x60'}
      - {series: 'surgepool_route_running{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '1x60'}
      - {series: 'surgepool_route_completed_total{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/quote"}', values: '0x60'}
      - {series: 'surgepool_route_waiting{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/catalog"}', values: '0 40 0x60'}
      - {series: 'surgepool_route_rejected_total{job="shop",instance="a",name="web",scope="pool",context="/shop",method="GET",route="/catalog",reason="client-disconnected"}', values: '0 1x60'}
      - {series: 'surgepool_tasks_shed_total{job="shop",instance="a",name="web",scope="pool"}', values: '0x60'}
      - {series: 'surgepool_tasks_rejected_total{job="shop",instance="a",name="web",scope="pool"}', values: '0 1x60'}
      - {series: 'surgepool_threads_busy{job="shop",instance="a",name="web",scope="pool"}', values: '8000x60'}
      - {series: 'surgepool_threads_max{job="shop",instance="a",name="web",scope="pool"}', values: '20000x60'}
    promql_expr_test:
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 45s
        exp_samples: []
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples: []

  - name: of two pools outside Tomcat with long tasks, one completes none and cannot start threads
    interval: 15s
    input_series:
      - {series: 'surgepool_run_oldest_seconds{job="shop",instance="a",name="stalled",scope="pool"}', values: '0+15x9'}
      - {series: 'surgepool_queue_size{job="shop",instance="a",name="stalled",scope="pool"}', values: '5x9'}
      - {series: 'surgepool_requests_running{job="shop",instance="a",name="stalled",scope="pool"}', values: '0x9'}
      - {series: 'surgepool_requests_completed_total{job="shop",instance="a",name="stalled",scope="pool"}', values: '0x9'}
      - {series: 'surgepool_tasks_completed_total{job="shop",instance="a",name="stalled",scope="pool"}', values: '3x9'}
      - {series: 'surgepool_run_oldest_seconds{job="shop",instance="a",name="busy",scope="pool"}', values: '0+15x9'}
      - {series: 'surgepool_queue_size{job="shop",instance="a",name="busy",scope="pool"}', values: '5x9'}
      - {series: 'surgepool_requests_running{job="shop",instance="a",name="busy",scope="pool"}', values: '0x9'}
      - {series: 'surgepool_requests_completed_total{job="shop",instance="a",name="busy",scope="pool"}', values: '0x9'}
      - {series: 'surgepool_tasks_completed_total{job="shop",instance="a",name="busy",scope="pool"}', values: '0+9x9'}
      - {series: 'surgepool_threads_start_failures_total{job="shop",instance="a",name="stalled",scope="pool"}', values: '0 2x9'}
    promql_expr_test:
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="SurgepoolPoolStalled"}', value: 1}
          - {labels: '{alertname="SurgepoolThreadStartFailed"}', value: 1}

  - name: a Surgepool target stops answering, and so does an unrelated target
    interval: 15s
    input_series:
      - {series: 'up{job="shop",instance="a"}', values: '1 1 0x80'}
      - {series: 'surgepool_threads_max{job="shop",instance="a",name="web",scope="pool"}', values: '200 200 stale'}
      - {series: 'up{job="database",instance="b"}', values: '0x80'}
    promql_expr_test:
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 45s
        exp_samples: []
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="SurgepoolTargetDown"}', value: 1}
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="SurgepoolTargetDown"}', value: 1}

  - name: a target has never answered
    interval: 15s
    input_series:
      - {series: 'up{job="surgepool",instance="a"}', values: '0x9'}
    promql_expr_test:
      - expr: count by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{alertname="SurgepoolTargetDown"}', value: 1}
