# A queue in which urgent jobs preempt routine ones.
#   kubectl apply -f examples/queues.yaml -f examples/queueing/priorities.yaml
#   kubectl apply -f examples/queueing/priorities-urgent.yaml
apiVersion: kueue.x-k8s.io/v1beta2
kind: WorkloadPriorityClass
metadata: {name: routine}
value: 100
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: WorkloadPriorityClass
metadata: {name: urgent}
value: 1000
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: models}
spec:
  preemption: {withinClusterQueue: LowerPriority}
  namespaceSelector: {}
  admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: any-node
          resources:
            - {name: nvidia.com/gpu, nominalQuota: 8}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: models, namespace: default}
spec: {clusterQueue: models}
---
# Takes the whole quota.
apiVersion: batch/v1
kind: Job
metadata:
  name: retrain
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: models
    kueue.x-k8s.io/priority-class: routine
spec:
  parallelism: 2
  completions: 2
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
