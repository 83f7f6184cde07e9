# promtool test rules deploy/alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: one refused request, and a source that falls silent
    interval: 1m
    input_series:
      - series: waypost_requests_total{route="/xapi/statements", status="503"}
        values: _x20 1x40
      - series: waypost_source_last_success_timestamp_seconds{tenant="default", source="kafka"}
        values: 0+60x20 1200x40
    promql_expr_test:
      - {expr: ALERTS, eval_time: 15m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 22m
        exp_samples: [{labels: '{alertname="WaypostLosingStatements"}', value: 1}]
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: [{labels: '{alertname="WaypostSourceStopped"}', value: 1}]
