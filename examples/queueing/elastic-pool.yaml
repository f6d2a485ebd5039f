# Tells Fairlead which nodes worker2's autoscaler can add, so that it gets jobs while it has none of them.
#   kubectl apply -f examples/queues.yaml -f examples/queueing/elastic-pool.yaml
# The WorkerCluster exists already; this adds to it. `make up` simulates an autoscaler for this pool.
apiVersion: fairlead.dev/v1alpha1
kind: WorkerCluster
metadata: {name: worker2}
spec:
  elasticPools:
    - name: burst
      # What one new node offers to jobs.
      allocatable: {cpu: "64", memory: 512Gi, nvidia.com/gpu: "8"}
      labels: {example.com/pool: burst}
      taints: [{key: example.com/pool, value: burst, effect: NoSchedule}]
      maxNodes: 4
      # If the nodes take longer, the job moves and the pool is avoided for a while.
      scaleUpTimeoutSeconds: 600
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: burst}
spec:
  nodeLabels: {example.com/pool: burst}
  tolerations: [{key: example.com/pool, value: burst, effect: NoSchedule}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: burst}
spec:
  namespaceSelector: {}
  admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: burst
          resources:
            - {name: nvidia.com/gpu, nominalQuota: 64}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: burst, namespace: default}
spec: {clusterQueue: burst}
---
# Makes the pool grow from no node to two.
apiVersion: batch/v1
kind: Job
metadata:
  name: from-zero
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: burst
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
          resources: {limits: {nvidia.com/gpu: 8}}
