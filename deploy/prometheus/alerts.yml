# For targets scraped as job "espejo". The monitor mails about single reservations; these rules
# watch the whole, and the monitor itself. Gauges read from the database are the same in every
# copy of a service, hence max().
groups:
  - name: espejo
    rules:
      - alert: EspejoDown
        expr: up{job="espejo"} == 0 or absent(up{job="espejo"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Espejo cannot be scraped.
          description: Check that the process runs, and that ADMIN_ADDR is set.

      - alert: EspejoDatabaseUnreadable
        # The first metric is always there; the second only while the database answers.
        expr: |
          (espejo_reports_dropped_total{service="reservaciones"} unless on (job, instance) espejo_outbox_depth)
          or (espejo_reports_dropped_total{service="monitor"} unless on (job, instance) espejo_notices_unsent)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service }} cannot read its database."
          description: Run `espejo doctor`.

      - alert: EspejoServerErrors
        # aplicar answers 409 in place of a 5xx.
        expr: |
          (
            sum by (route) (rate(espejo_requests_total{service="gateway", status=~"5.."}[5m])
              or rate(espejo_requests_total{service="gateway", motivo="contencion"}[5m]))
            / sum by (route) (rate(espejo_requests_total{service="gateway"}[5m]))
          ) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the requests to {{ $labels.route }} fail."
          description: The log has each fault, under its request id.

      - alert: EspejoSlow
        # A long poll is slow by design.
        expr: |
          histogram_quantile(0.95, sum by (route, le) (
            rate(espejo_request_duration_seconds_bucket{service="gateway", route!="/reservaciones/replicacion/pendientes"}[5m])
          )) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One request in twenty to {{ $labels.route }} takes over a second.
          description: Look for long transactions and lock waits in the database.

      - alert: EspejoSenderLockedOut
        expr: sum by (motivo) (rate(espejo_requests_total{service="gateway", motivo=~"firma_invalida|ip_no_permitida"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The gateway keeps refusing replication requests with {{ $labels.motivo }}.
          description: If they are the front desk's, it is dropping changes. Run `espejo doctor --request` on one.

      - alert: EspejoBookingWaiting
        expr: max(espejo_outbox_oldest_seconds) > 600
        labels: {severity: critical}
        annotations:
          summary: A booking has waited {{ $value | humanizeDuration }} for the front desk.
          description: Run `espejo outbox list`, and check the front desk's poller.

      - alert: EspejoNoPoll
        expr: time() - (max(espejo_outbox_last_poll_timestamp_seconds) > 0) > 600
        labels: {severity: critical}
        annotations:
          summary: The front desk has not polled for {{ $value | humanizeDuration }}.
          description: Check its poller, and the link between the two systems.

      - alert: EspejoBookingFailed
        expr: max(espejo_outbox_failed) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Bookings in Error still wait for an operator: {{ $value }}."
          description: Run `espejo outbox list`, then `retry` or `discard`.

      - alert: EspejoHeldExpired
        expr: max(espejo_held_expired) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Held snapshots that will no longer apply by themselves: {{ $value }}."
          description: The portal lacks those changes. Run `espejo held list`, then `retry` or `discard`.

      - alert: EspejoCatalogueDrift
        expr: max(espejo_catalogue_drift) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Members may be seeing wrong prices.
          description: Someone wrote behind the channel. Run `espejo catalog verify`, then `espejo catalog send --repair`.

      - alert: EspejoNoticesUnsent
        expr: max by (canal) (espejo_notices_unsent) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: The monitor cannot deliver by {{ $labels.canal }}.
          description: Run `espejo incidents test-mail`, and `espejo incidents list` for what nobody has heard of.

      - alert: EspejoReportsDropped
        expr: sum by (service) (increase(espejo_reports_dropped_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Incidents of {{ $labels.service }} never reached the monitor.
          description: They are in that service's log, as lines whose msg is "incident".
