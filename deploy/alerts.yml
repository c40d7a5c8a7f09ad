# Prometheus rules to start from. docs/monitoring.md describes the metrics.
groups:
  - name: feida
    rules:
      - alert: FeidaDown
        expr: up{job="feida"} == 0
        for: 1m
        annotations: { summary: "A node does not answer." }
      - alert: FeidaDatabaseDown
        expr: feida_database_up == 0
        for: 1m
        annotations: { summary: "A node cannot use the database. Run feida doctor." }
      - alert: FeidaBusDown
        expr: feida_bus_up == 0
        for: 1m
        annotations: { summary: "A node cannot reach Redis, so pushes are late." }
      - alert: FeidaCannotStore
        expr: increase(feida_messages_refused_total{reason="server_error"}[5m]) > 0
        annotations: { summary: "Messages could not be stored." }
      - alert: FeidaSlowCommits
        expr: histogram_quantile(0.99, rate(feida_commit_seconds_bucket[5m])) > 0.5
        for: 10m
        annotations: { summary: "The database is slow." }
      - alert: FeidaOverloaded
        expr: histogram_quantile(0.99, rate(feida_loop_lag_seconds_bucket[5m])) > 0.25
        for: 10m
        annotations: { summary: "A node is short of CPU." }
      - alert: FeidaModelFails
        expr: sum(rate(feida_model_calls_total{outcome!~"ok|cancelled"}[10m])) / sum(rate(feida_model_calls_total[10m])) > 0.1
        for: 5m
        annotations: { summary: "Over a tenth of model calls fail. Run feida doctor." }
      - alert: FeidaCustomerWaits
        expr: max(feida_hand_off_wait_seconds) > 180
        annotations: { summary: "A customer has waited three minutes for a person." }
      - alert: FeidaWebhooksBehind
        expr: max(feida_webhook_backlog) > 1000
        for: 15m
        annotations: { summary: "Webhook events are piling up." }
      - alert: FeidaDiskLow
        expr: feida_disk_free_bytes < 2^30
        for: 5m
        annotations: { summary: "Under 1 GB is free." }
