# Keeps all pods of a job in one rack. In the sandbox, worker1 has two racks of 8 GPUs and worker2 one of 16.
#   kubectl apply -f examples/queues.yaml -f examples/queueing/topology.yaml
apiVersion: kueue.x-k8s.io/v1beta2
kind: Topology
metadata: {name: racks}
spec:
  # Node labels, widest first.
  levels:
    - nodeLabel: example.com/rack
    - nodeLabel: kubernetes.io/hostname
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: racked}
spec:
  topologyName: racks
  # A flavor with a topology must select its nodes.
  nodeLabels: {kubernetes.io/arch: amd64}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: racked}
spec:
  namespaceSelector: {}
  admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: racked
          resources:
            - {name: nvidia.com/gpu, nominalQuota: 32}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: racked, namespace: default}
spec: {clusterQueue: racked}
---
# Fills one of worker1's racks.
apiVersion: batch/v1
kind: Job
metadata:
  name: eight-in-a-rack
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: racked
spec:
  parallelism: 4
  completions: 4
  template:
    metadata:
      annotations:
        kueue.x-k8s.io/podset-required-topology: example.com/rack
        sandbox.fairlead.dev/run-for: 10m
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "600"]
          resources: {limits: {nvidia.com/gpu: 2}}
---
# worker1 has sixteen GPUs, but no twelve in one rack, so this goes to worker2.
apiVersion: batch/v1
kind: Job
metadata:
  name: twelve-in-a-rack
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: racked
spec:
  parallelism: 3
  completions: 3
  template:
    metadata:
      annotations:
        kueue.x-k8s.io/podset-required-topology: example.com/rack
        sandbox.fairlead.dev/run-for: 10m
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "600"]
          resources: {limits: {nvidia.com/gpu: 4}}
