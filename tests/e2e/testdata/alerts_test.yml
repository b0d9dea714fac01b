# promtool test rules alerts_test.yml. Each alert is seen just before it fires, and firing.
rule_files: [../../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
tests:
  - name: one target of two goes down
    interval: 1m
    input_series:
      - {series: 'up{job="espejo", instance="a"}', values: 1x9}
      - {series: 'up{job="espejo", instance="b"}', values: 1 1 0x7}
    alert_rule_test:
      - {alertname: EspejoDown, eval_time: 3m}
      - alertname: EspejoDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, job: espejo, instance: b}
            exp_annotations:
              summary: Espejo cannot be scraped.
              description: Check that the process runs, and that ADMIN_ADDR is set.

  - name: no target at all
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1x9}
    alert_rule_test:
      - {alertname: EspejoDown, eval_time: 1m}
      - alertname: EspejoDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: espejo}
            exp_annotations:
              summary: Espejo cannot be scraped.
              description: Check that the process runs, and that ADMIN_ADDR is set.

  - name: the outbox gauges go missing
    interval: 1m
    input_series:
      - {series: 'espejo_reports_dropped_total{instance="a", service="reservaciones"}', values: 0x9}
      - {series: 'espejo_reports_dropped_total{instance="b", service="gateway"}', values: 0x9}
      - {series: 'espejo_outbox_depth{instance="a", service="reservaciones"}', values: 0 0 stale}
    alert_rule_test:
      - {alertname: EspejoDatabaseUnreadable, eval_time: 3m}
      - alertname: EspejoDatabaseUnreadable
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, service: reservaciones}
            exp_annotations:
              summary: reservaciones cannot read its database.
              description: Run `espejo doctor`.

  - name: the monitor's gauges go missing
    interval: 1m
    input_series:
      - {series: 'espejo_reports_dropped_total{instance="a", service="monitor"}', values: 0x9}
      - {series: 'espejo_notices_unsent{instance="a", service="monitor", canal="correo"}', values: 0 0 stale}
    alert_rule_test:
      - {alertname: EspejoDatabaseUnreadable, eval_time: 3m}
      - alertname: EspejoDatabaseUnreadable
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, service: monitor}
            exp_annotations:
              summary: monitor cannot read its database.
              description: Run `espejo doctor`.

  - name: a tenth of one route fails, and a hundredth of another
    interval: 1m
    input_series:
      - {series: 'espejo_requests_total{service="gateway", route="/a", status="200"}', values: 0+90x20}
      - {series: 'espejo_requests_total{service="gateway", route="/a", status="503", motivo="interno"}', values: 0+5x20}
      - {series: 'espejo_requests_total{service="gateway", route="/a", status="409", motivo="contencion"}', values: 0+5x20}
      - {series: 'espejo_requests_total{service="gateway", route="/b", status="422"}', values: 0+99x20}
      - {series: 'espejo_requests_total{service="gateway", route="/b", status="500"}', values: 0+1x20}
    alert_rule_test:
      - {alertname: EspejoServerErrors, eval_time: 10m}
      - alertname: EspejoServerErrors
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, route: /a}
            exp_annotations:
              summary: 10% of the requests to /a fail.
              description: The log has each fault, under its request id.

  - name: a slow route beside the long poll
    interval: 1m
    input_series:
      - {series: 'espejo_request_duration_seconds_bucket{service="gateway", route="/a", le="1"}', values: 0+90x20}
      - {series: 'espejo_request_duration_seconds_bucket{service="gateway", route="/a", le="5"}', values: 0+100x20}
      - {series: 'espejo_request_duration_seconds_bucket{service="gateway", route="/a", le="+Inf"}', values: 0+100x20}
      - {series: 'espejo_request_duration_seconds_bucket{service="gateway", route="/reservaciones/replicacion/pendientes", le="1"}', values: 0x20}
      - {series: 'espejo_request_duration_seconds_bucket{service="gateway", route="/reservaciones/replicacion/pendientes", le="30"}', values: 0+2x20}
      - {series: 'espejo_request_duration_seconds_bucket{service="gateway", route="/reservaciones/replicacion/pendientes", le="+Inf"}', values: 0+2x20}
    alert_rule_test:
      - {alertname: EspejoSlow, eval_time: 15m}
      - alertname: EspejoSlow
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, route: /a}
            exp_annotations:
              summary: One request in twenty to /a takes over a second.
              description: Look for long transactions and lock waits in the database.

  - name: bad signatures go on, and a stray address stops
    interval: 1m
    input_series:
      - {series: 'espejo_requests_total{service="gateway", motivo="firma_invalida"}', values: 0+2x20}
      - {series: 'espejo_requests_total{service="gateway", motivo="ip_no_permitida"}', values: 0 3x19}
    alert_rule_test:
      - {alertname: EspejoSenderLockedOut, eval_time: 10m}
      - alertname: EspejoSenderLockedOut
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, motivo: firma_invalida}
            exp_annotations:
              summary: The gateway keeps refusing replication requests with firma_invalida.
              description: If they are the front desk's, it is dropping changes. Run `espejo doctor --request` on one.

  - name: a mark ages
    interval: 1m
    input_series:
      - {series: 'espejo_outbox_oldest_seconds{instance="a"}', values: 0+60x15}
      - {series: 'espejo_outbox_oldest_seconds{instance="b"}', values: 0+60x15}
    alert_rule_test:
      - {alertname: EspejoBookingWaiting, eval_time: 10m}
      - alertname: EspejoBookingWaiting
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A booking has waited 11m 0s for the front desk.
              description: Run `espejo outbox list`, and check the front desk's poller.

  - name: polls begin late, and stop
    interval: 1m
    input_series:
      - {series: 'espejo_outbox_last_poll_timestamp_seconds', values: 0x14 900x20}
    alert_rule_test:
      - {alertname: EspejoNoPoll, eval_time: 14m}
      - {alertname: EspejoNoPoll, eval_time: 25m}
      - alertname: EspejoNoPoll
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The front desk has not polled for 11m 0s.
              description: Check its poller, and the link between the two systems.

  - name: marks stay in Error
    interval: 1m
    input_series:
      - {series: 'espejo_outbox_failed', values: 0 2x70}
    alert_rule_test:
      - {alertname: EspejoBookingFailed, eval_time: 60m}
      - alertname: EspejoBookingFailed
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Bookings in Error still wait for an operator: 2."
              description: Run `espejo outbox list`, then `retry` or `discard`.

  - name: held snapshots expire, as two copies see it
    interval: 1m
    input_series:
      - {series: 'espejo_held_expired{instance="a"}', values: 0 3x70}
      - {series: 'espejo_held_expired{instance="b"}', values: 0 3x70}
    alert_rule_test:
      - {alertname: EspejoHeldExpired, eval_time: 60m}
      - alertname: EspejoHeldExpired
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Held snapshots that will no longer apply by themselves: 3."
              description: The portal lacks those changes. Run `espejo held list`, then `retry` or `discard`.

  - name: drift that is not repaired
    interval: 1m
    input_series:
      - {series: 'espejo_catalogue_drift', values: 0 1x9}
    alert_rule_test:
      - {alertname: EspejoCatalogueDrift, eval_time: 5m}
      - alertname: EspejoCatalogueDrift
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Members may be seeing wrong prices.
              description: Someone wrote behind the channel. Run `espejo catalog verify`, then `espejo catalog send --repair`.

  - name: mail piles up
    interval: 1m
    input_series:
      - {series: 'espejo_notices_unsent{canal="correo"}', values: 0 1+1x20}
      - {series: 'espejo_notices_unsent{canal="webhook"}', values: 0x20}
    alert_rule_test:
      - {alertname: EspejoNoticesUnsent, eval_time: 15m}
      - alertname: EspejoNoticesUnsent
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, canal: correo}
            exp_annotations:
              summary: The monitor cannot deliver by correo.
              description: Run `espejo incidents test-mail`, and `espejo incidents list` for what nobody has heard of.

  - name: a queue overflows once
    interval: 1m
    input_series:
      - {series: 'espejo_reports_dropped_total{service="catalogos"}', values: 0 0 0 7x30}
    alert_rule_test:
      - {alertname: EspejoReportsDropped, eval_time: 2m}
      - {alertname: EspejoReportsDropped, eval_time: 20m}
      - alertname: EspejoReportsDropped
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, service: catalogos}
            exp_annotations:
              summary: Incidents of catalogos never reached the monitor.
              description: They are in that service's log, as lines whose msg is "incident".
