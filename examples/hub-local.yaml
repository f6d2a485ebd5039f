# A ClusterQueue with no admission check runs its jobs on the hub itself. Here is one, with a Job for it.
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: hub-node
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: hub
spec:
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors:
        - name: hub-node
          resources:
            - name: cpu
              nominalQuota: 8
            - name: memory
              nominalQuota: 32Gi
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: on-hub
  namespace: default
spec:
  clusterQueue: hub
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hello-hub
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: on-hub
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sh, -c, "echo Hello from the hub; sleep 3"]
          resources:
            requests: {cpu: 500m, memory: 64Mi}
