# For `promtool test rules`: on the host "bad" every alert fires, and on "good" none.
rule_files: [../../../configs/prometheus-alerts.yml]
evaluation_interval: 5m
tests:
  - interval: 5m
    input_series:
      - {series: 'up{job="bayesmilter",instance="bad"}', values: 0x2200}
      - {series: 'up{job="bayesmilter",instance="good"}', values: 1x2200}
      - {series: 'bayesmilter_failures_total{instance="bad"}', values: 0+1x2200}
      - {series: 'bayesmilter_failures_total{instance="good"}', values: 3x2200}
      - {series: 'bayesmilter_verdicts_total{instance="bad",action="none",mode="shadow"}', values: 0+1x2000 2000x200}
      - {series: 'bayesmilter_verdicts_total{instance="good",action="none",mode="shadow"}', values: 0+1x2200}
      - {series: 'bayesmilter_verdict_duration_seconds_bucket{instance="bad",le="0.1"}', values: 0+9x2200}
      - {series: 'bayesmilter_verdict_duration_seconds_bucket{instance="bad",le="1"}', values: 0+10x2200}
      - {series: 'bayesmilter_verdict_duration_seconds_bucket{instance="bad",le="+Inf"}', values: 0+10x2200}
      - {series: 'bayesmilter_state_writable{instance="bad"}', values: 0x2200}
      - {series: 'bayesmilter_history_lost_total{instance="bad"}', values: 0+1x2200}
      - {series: 'bayesmilter_model_ready{instance="bad"}', values: 0x2200}
      - {series: 'bayesmilter_model_ready{instance="good"}', values: 0x2200}
      - {series: 'bayesmilter_enforcing{instance="bad"}', values: 1x2200}
      - {series: 'bayesmilter_enforcing{instance="good"}', values: 0x2200}
      - {series: 'bayesmilter_drift_alarm{instance="bad",measure="scores"}', values: 1x2200}
      - {series: 'bayesmilter_quarantine_oldest_timestamp_seconds{instance="bad"}', values: 0x2200}
      - {series: 'bayesmilter_quarantine_oldest_timestamp_seconds{instance="good"}', values: 600000x2200}
      - {series: 'bayesmilter_quarantine_readable{instance="bad"}', values: 0x2200}
      - {series: 'bayesmilter_quarantine_readable{instance="good"}', values: 0x2200}
      - {series: 'bayesmilter_threshold{instance="bad",action="quarantine"}', values: 10x2200}
      - {series: 'bayesmilter_cluster_connected{instance="bad"}', values: 0x2200}
      - {series: 'bayesmilter_cluster_node_lag_seconds{instance="bad",node="mx2"}', values: 400x2200}
      - {series: 'bayesmilter_cluster_node_lag_seconds{instance="good",node="mx2"}', values: 1x2200}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 180h
        exp_samples:
          - {labels: '{instance="bad"}', value: 12}
