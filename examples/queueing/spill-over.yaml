# Jobs fill the cheap cluster, and go to the dear one as soon as that is full.
#   kubectl apply -f examples/queues.yaml -f examples/queueing/spill-over.yaml
# The WorkerClusters exist already; this adds to them.
apiVersion: fairlead.dev/v1alpha1
kind: WorkerCluster
metadata:
  name: worker2
  labels: {purpose: training, region: us}
spec: {cost: 1}
---
apiVersion: fairlead.dev/v1alpha1
kind: WorkerCluster
metadata:
  name: worker1
  labels: {purpose: training, region: eu}
spec: {cost: 5}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueConfig
metadata:
  name: training
  annotations:
    # Any number of clusters, besides those in the list, which cannot be empty.
    fairlead.dev/cluster-selector: purpose=training
spec:
  clusters: [worker1]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: {name: training}
spec:
  controllerName: kueue.x-k8s.io/multikueue
  parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: training}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: training
  annotations:
    # The default. The others are ListOrder, Pack and Spread.
    fairlead.dev/placement: Cheapest
spec:
  namespaceSelector: {}
  admissionChecksStrategy: {admissionChecks: [{name: training}]}
  resourceGroups:
    - coveredResources: [cpu, nvidia.com/gpu]
      flavors:
        - name: any-node
          resources:
            - {name: cpu, nominalQuota: 100}
            - {name: nvidia.com/gpu, nominalQuota: 32}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: training, namespace: default}
spec: {clusterQueue: training}
---
# Two of these fill worker2, and the third spills over to worker1.
apiVersion: v1
kind: List
items:
  - &job
    apiVersion: batch/v1
    kind: Job
    metadata: {name: train-1, namespace: default, labels: {kueue.x-k8s.io/queue-name: training}}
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
  - <<: *job
    metadata: {name: train-2, namespace: default, labels: {kueue.x-k8s.io/queue-name: training}}
  - <<: *job
    metadata: {name: train-3, namespace: default, labels: {kueue.x-k8s.io/queue-name: training}}
---
# Runs in the EU or not at all.
apiVersion: batch/v1
kind: Job
metadata:
  name: eu-only
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: training
  annotations:
    fairlead.dev/required-clusters: region=eu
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
          resources: {limits: {cpu: 1}}
---
# Runs in the EU if there is room, whatever it costs, and otherwise elsewhere.
apiVersion: batch/v1
kind: Job
metadata:
  name: eu-first
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: training
  annotations:
    fairlead.dev/preferred-clusters: region in (eu, uk)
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
          resources: {limits: {cpu: 1}}
