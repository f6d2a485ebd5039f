# Twelve GPUs that belong to no team, shared two to one. The manager needs configuration.yaml:
#   FAIRLEAD_CONFIG=examples/queueing/configuration.yaml make up
#   kubectl apply -f examples/queues.yaml -f examples/queueing/fair-sharing.yaml
apiVersion: kueue.x-k8s.io/v1beta2
kind: Cohort
metadata: {name: company}
spec:
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: any-node
          resources:
            - {name: nvidia.com/gpu, nominalQuota: 12}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: product}
spec:
  cohortName: company
  fairSharing: {weight: 2}
  preemption: {reclaimWithinCohort: Any}
  namespaceSelector: {}
  admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: any-node
          resources:
            - {name: nvidia.com/gpu, nominalQuota: 0}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: lab}
spec:
  cohortName: company
  fairSharing: {weight: 1}
  preemption: {reclaimWithinCohort: Any}
  namespaceSelector: {}
  admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: any-node
          resources:
            - {name: nvidia.com/gpu, nominalQuota: 0}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: product, namespace: default}
spec: {clusterQueue: product}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: lab, namespace: default}
spec: {clusterQueue: lab}
---
# Each team asks for all twelve. Whoever comes first, product ends up with eight and lab with four.
apiVersion: v1
kind: List
items:
  - &job
    apiVersion: batch/v1
    kind: Job
    metadata: {name: lab-1, namespace: default, labels: {kueue.x-k8s.io/queue-name: lab}}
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
    metadata: {name: lab-2, namespace: default, labels: {kueue.x-k8s.io/queue-name: lab}}
  - <<: *job
    metadata: {name: lab-3, namespace: default, labels: {kueue.x-k8s.io/queue-name: lab}}
  - <<: *job
    metadata: {name: product-1, namespace: default, labels: {kueue.x-k8s.io/queue-name: product}}
  - <<: *job
    metadata: {name: product-2, namespace: default, labels: {kueue.x-k8s.io/queue-name: product}}
  - <<: *job
    metadata: {name: product-3, namespace: default, labels: {kueue.x-k8s.io/queue-name: product}}
