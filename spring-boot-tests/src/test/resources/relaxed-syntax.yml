surgepool:
  maxIdleTime: PT90S
  max_queue_wait: 2 s
  stuck-threshold: off
  drain-timeout: 1d
  daemon: yes
  name-prefix: ${spring.main.banner-mode}-
  never-shed:
    - /ping
    - /admin/*
  route-limits:
    - /quote/* = 40
    - /report=2
