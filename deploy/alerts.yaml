# Prometheus alert rules, for a scrape job named "waypost". Every replica reports the database's figures, hence `max`.
groups:
  - name: waypost
    rules:
      - alert: WaypostDown
        expr: up{job="waypost"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} or its database does not answer. Run waypost doctor."

      - alert: WaypostLosingStatements
        # The second half catches the very first failure, when the series has no earlier value.
        expr: >-
          increase(waypost_requests_total{route="/xapi/statements", status=~"5.."}[10m]) > 0
          or (waypost_requests_total{route="/xapi/statements", status=~"5.."}
          unless waypost_requests_total offset 10m)
        labels: {severity: critical}
        annotations:
          summary: Statements were refused, and many senders do not retry. Is the database full or busy?

      - alert: WaypostErrors
        expr: sum(rate(waypost_requests_total{status=~"5.."}[10m])) / sum(rate(waypost_requests_total[10m])) > 0.02
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 2% of requests fail. The log says where.

      - alert: WaypostSlow
        expr: >-
          histogram_quantile(0.95,
          sum by (le) (rate(waypost_request_duration_seconds_bucket{route="/v1/recommendations"}[10m]))) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Recommendations are slow. Add workers, or raise WAYPOST_CACHE_RECORDS.

      - alert: WaypostSourceStopped
        expr: >-
          max by (tenant, source) (waypost_source_failing) == 1
          or time() - max by (tenant, source) (waypost_source_last_success_timestamp_seconds) > 900
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The source {{ $labels.source }} is not being read. Run waypost doctor."

      - alert: WaypostSourceBehind
        expr: max by (tenant, source) (waypost_source_lag_seconds) > 600
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The source {{ $labels.source }} is more than ten minutes behind."

      - alert: WaypostStatementsSetAside
        expr: max by (tenant) (delta(waypost_set_aside_statements[1h])) > 100
        labels: {severity: warning}
        annotations:
          summary: Many statements cannot be read. Run waypost aside list.

      - alert: WaypostTrainingFails
        expr: max by (tenant) (waypost_courses_failing) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: A course cannot be trained, and keeps its last model. Run waypost doctor.

      - alert: WaypostModelsOld
        expr: max by (tenant) (waypost_model_age_seconds) > 2 * 86400
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: Changed courses are not being retrained. Is the scheduler on, and are there enough training jobs?
