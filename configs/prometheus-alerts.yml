# Alert rules for bayesmilter. Name this file under rule_files in prometheus.yml,
# and scrape the daemon in a job named bayesmilter.
groups:
  - name: bayesmilter
    rules:
      - alert: BayesmilterDown
        expr: up{job="bayesmilter"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, so mail may be unfiltered or deferred. Run `bayesmilter doctor`."

      - alert: BayesmilterFailures
        expr: increase(bayesmilter_failures_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} accepted mail without a score. Its log has the cause."

      - alert: BayesmilterNoMail
        expr: >
          sum without (action, mode) (increase(bayesmilter_verdicts_total[6h])) == 0
          and sum without (action, mode) (increase(bayesmilter_verdicts_total[6h] offset 1w)) > 20
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has seen no mail for 6 hours, unlike a week ago. Run `bayesmilter doctor`."

      - alert: BayesmilterSlow
        expr: histogram_quantile(0.99, rate(bayesmilter_verdict_duration_seconds_bucket[10m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} takes over 100 ms for 1 verdict in 100. Look at the host's load."

      - alert: BayesmilterCannotLearn
        expr: bayesmilter_state_writable == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot store lessons. `bayesmilter status` has the cause."

      - alert: BayesmilterHistoryLost
        expr: increase(bayesmilter_history_lost_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write verdicts to history. Is the disk full?"

      - alert: BayesmilterNotReady
        expr: bayesmilter_model_ready == 0 and bayesmilter_enforcing == 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }} only tags, for lack of lessons. `bayesmilter status` says how many."

      - alert: BayesmilterDrift
        expr: bayesmilter_drift_alarm == 1
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "The mail of {{ $labels.instance }} has drifted ({{ $labels.measure }}). See `bayesmilter report`, then `bayesmilter review`."

      - alert: BayesmilterQuarantineUnattended
        expr: time() - bayesmilter_quarantine_oldest_timestamp_seconds > 3 * 86400
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has held mail for over 3 days. Release or delete it."

      - alert: BayesmilterQuarantineUnreadable
        expr: >
          bayesmilter_quarantine_readable == 0 and bayesmilter_enforcing == 1
          and ignoring (action) bayesmilter_threshold{action="quarantine"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} holds mail but cannot list it. Start bayesmilter-helper.socket."

      - alert: BayesmilterClusterCutOff
        expr: bayesmilter_cluster_connected == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Redis. It keeps its lessons until it can."

      - alert: BayesmilterNodeBehind
        expr: >
          bayesmilter_cluster_node_lag_seconds > 300
          or bayesmilter_cluster_node_silent_seconds > 300
          or bayesmilter_cluster_node_compatible == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} is not in step with {{ $labels.instance }}. `bayesmilter status` says why."
