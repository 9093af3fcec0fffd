# Prometheus can load this file as it is, for scrape jobs whose names begin with connectflow.
# The chart narrows it to one release's job.
groups:
  - name: connectflow
    rules:
      - alert: ConnectflowNoLeader
        expr: |
          max by (job) (connectflow_leader{job=~"connectflow.*"} or 0 * up{job=~"connectflow.*"}) == 0
          or absent(up{job=~"connectflow.*"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No connectflow replica is leading
          description: Flows keep answering calls, but changes are not deployed and console edits go unseen.

      - alert: ConnectflowObjectStalled
        expr: |
          max by (job, kind, namespace, name, reason) (
            connectflow_object_problem{job=~"connectflow.*", condition="Stalled"}
            and on (job, instance) connectflow_leader == 1
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} is stalled: {{ $labels.reason }}"
          description: "It needs a person. See: kubectl -n {{ $labels.namespace }} describe {{ $labels.kind }} {{ $labels.name }}"

      - alert: ConnectflowObjectWaiting
        expr: |
          max by (job, kind, namespace, name) (
            connectflow_object_problem{job=~"connectflow.*", condition="Reconciling", reason!~"Held|ReadOnly|Suspended"}
            and on (job, instance) connectflow_leader == 1
          )
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has been waiting for 30 minutes"
          description: "Its status says for what. See: kubectl -n {{ $labels.namespace }} describe {{ $labels.kind }} {{ $labels.name }}"

      - alert: ConnectflowObjectHeld
        expr: |
          max by (job, kind, namespace, name) (
            connectflow_object_problem{job=~"connectflow.*", reason="Held"}
            and on (job, instance) connectflow_leader == 1
          )
        for: 24h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has been held for a day"
          description: Remove the tag connectflow.dev/hold in Connect if the incident is over.

      - alert: ConnectflowObjectDrifted
        expr: |
          max by (job, kind, namespace, name) (
            connectflow_object_problem{job=~"connectflow.*", condition="Drifted"}
            and on (job, instance) connectflow_leader == 1
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} differs from what is live"
          description: status.drift lists the differences, and `connectflow pull` brings them into Git.

      - alert: ConnectflowSweepStale
        expr: |
          time() - connectflow_last_sweep_timestamp_seconds{job=~"connectflow.*"} > 3600
          and on (job, instance) connectflow_leader == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Connect has not been checked for drift in {{ $value | humanizeDuration }}
          description: Console edits go unseen. The controller's log says which call fails.

      - alert: ConnectflowCallsFailing
        expr: |
          sum by (job, operation) (rate(connectflow_aws_calls_total{job=~"connectflow.*", outcome=~"denied|unavailable"}[10m]))
          / sum by (job, operation) (rate(connectflow_aws_calls_total{job=~"connectflow.*"}[10m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.operation }} calls fail"
          description: Check the controller's credentials, its IAM policy and its route to AWS.

      - alert: ConnectflowThrottled
        expr: |
          sum by (job) (rate(connectflow_aws_calls_total{job=~"connectflow.*", outcome="throttled"}[10m]))
          / sum by (job) (rate(connectflow_aws_calls_total{job=~"connectflow.*"}[10m])) > 0.2
        for: 30m
        labels: {severity: info}
        annotations:
          summary: Connect throttles {{ $value | humanizePercentage }} of the controller's calls
          description: The quota is shared by the account and Region. Lower quota.rate, or have the quota raised.
