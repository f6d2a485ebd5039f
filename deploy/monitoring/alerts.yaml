# Prometheus rules for one hub. docs/monitoring.md lists them.
groups:
  - name: fairlead
    rules:
      - alert: FairleadNoLeader
        expr: absent(fairlead_leader == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Fairlead manager is dispatching.
          description: Running jobs go on, but none starts and no result is stored. Check the manager's pods and their logs.
      - alert: FairleadNoClusterReady
        expr: max(fairlead_cluster_ready) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker cluster is in reach.
          description: The fault is likely the hub's. Check how the agent port is exposed, and run fairlead doctor.
      - alert: FairleadClusterOutOfReach
        expr: max by (cluster) (fairlead_cluster_ready) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Cluster {{ $labels.cluster }} is out of reach.
          description: It gets no new jobs, and the hub hears nothing of those that it has. See kubectl describe workercluster {{ $labels.cluster }}.
      - alert: FairleadJobsWaitForCluster
        expr: max by (cluster) (fairlead_cluster_workloads) > 0 and on (cluster) max by (cluster) (fairlead_cluster_ready) == 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: Jobs wait for cluster {{ $labels.cluster }}, which is out of reach.
          description: They keep their quota until it returns. If it is gone and they have stopped, run fairlead give-up {{ $labels.cluster }}.
      - alert: FairleadClusterFailsJobs
        expr: max by (cluster) (fairlead_cluster_failing_jobs) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Job after job fails on cluster {{ $labels.cluster }}.
          description: The manager's log names the failed jobs, and their Workloads' PodFailed conditions name the nodes.
      - alert: FairleadUnknownCopies
        expr: max by (cluster) (fairlead_cluster_unknown_copies) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Cluster {{ $labels.cluster }} holds copies that the hub has no record of.
          description: They stay until their jobs are restored, or you run fairlead discard {{ $labels.cluster }}.
      - alert: FairleadStopsOverdue
        expr: max by (cluster) (fairlead_cluster_overdue_stops) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Jobs do not stop on cluster {{ $labels.cluster }}.
          description: A node may be dead. The StopOverdue condition of their Workloads names the pods and the way out. See kubectl get events -A --field-selector reason=StopOverdue.
      - alert: FairleadAttemptsWithdrawn
        expr: >-
          sum by (cluster_queue, reason) (increase(kueue_evicted_workloads_total{
          reason=~"RejectedByWorker|UnschedulableOnWorker|MissingOnWorker|ScaleUpTimedOut|CopyLost"}[30m])) > 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Jobs of ClusterQueue {{ $labels.cluster_queue }} keep being withdrawn as {{ $labels.reason }}.
          description: The events of those jobs name the worker and the cause. See kubectl get events -A --field-selector reason={{ $labels.reason }}.
      - alert: FairleadQueueInactive
        expr: >-
          sum by (cluster_queue) (kueue_pending_workloads) > 0
          and on (cluster_queue) kueue_cluster_queue_status{status="pending"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Jobs wait in ClusterQueue {{ $labels.cluster_queue }}, which cannot admit.
          description: It is stopped or misconfigured. See its Active condition.
      - alert: FairleadJobsFitNowhere
        expr: sum by (cluster_queue) (kueue_unadmitted_workloads{underlying_cause=~"FitsNoCluster|ExceedsMaxQuota"}) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: ClusterQueue {{ $labels.cluster_queue }} holds jobs that are too large ever to start.
          description: Find them with fairlead jobs -A, and see what they lack with fairlead explain.
      - alert: FairleadSlowDispatch
        expr: histogram_quantile(0.9, sum by (cluster, le) (rate(fairlead_dispatch_latency_seconds_bucket[15m]))) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Cluster {{ $labels.cluster }} is slow to take copies.
          description: Check its API server, its admission webhooks and the link to it.
      - alert: FairleadHubWritesFailing
        expr: sum(rate(fairlead_hub_writes_total{result!="ok"}[5m])) / sum(rate(fairlead_hub_writes_total[5m])) > 0.5
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Most of the manager's writes to the hub fail.
          description: Its log has the API server's answers. Check the manager's role, and the hub's admission policies.
      - alert: FairleadCertificateExpiring
        expr: min by (certificate) (fairlead_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The manager's {{ $labels.certificate }} certificate ends within 7 days.
          description: After that the webhooks refuse jobs and agents cannot connect. Renew it as docs/security.md says.
