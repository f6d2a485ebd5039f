# Two teams that lend each other the GPUs they do not use.
#   kubectl apply -f examples/queues.yaml -f examples/queueing/cohort.yaml
#   kubectl apply -f examples/queueing/cohort-reclaim.yaml
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: vision}
spec:
  cohortName: research
  preemption: {reclaimWithinCohort: Any}
  namespaceSelector: {}
  admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: any-node
          resources:
            - {name: nvidia.com/gpu, nominalQuota: 4}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: speech}
spec:
  cohortName: research
  # What it has lent, it takes back by preempting the borrower.
  preemption: {reclaimWithinCohort: Any}
  namespaceSelector: {}
  admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: any-node
          resources:
            - name: nvidia.com/gpu
              nominalQuota: 8
              # The other four are always free for this team.
              lendingLimit: 4
              # It never has more than ten.
              borrowingLimit: 2
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: vision, namespace: default}
spec: {clusterQueue: vision}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: speech, namespace: default}
spec: {clusterQueue: speech}
---
# One of these runs on vision's own quota, one borrows, and one waits.
apiVersion: v1
kind: List
items:
  - &job
    apiVersion: batch/v1
    kind: Job
    metadata: {name: vision-1, namespace: default, labels: {kueue.x-k8s.io/queue-name: vision}}
    spec:
      template:
        metadata:
          annotations: {sandbox.fairlead.dev/run-for: 10m}
        spec:
          restartPolicy: Never
          containers:
            - name: main
              image: busybox:1.37
              command: [sleep, "600"]
              resources: {limits: {nvidia.com/gpu: 4}}
  - <<: *job
    metadata: {name: vision-2, namespace: default, labels: {kueue.x-k8s.io/queue-name: vision}}
  - <<: *job
    metadata: {name: vision-3, namespace: default, labels: {kueue.x-k8s.io/queue-name: vision}}
