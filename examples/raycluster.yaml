# A head and two workers. A RayCluster never ends: it holds its quota until you delete or suspend it.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: notebook
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  rayVersion: 2.46.0
  headGroupSpec:
    rayStartParams: {}
    template:
      spec:
        containers:
          - name: head
            image: rayproject/ray:2.46.0
            resources:
              requests: {cpu: 1, memory: 2Gi}
  workerGroupSpecs:
    - groupName: workers
      replicas: 2
      minReplicas: 2
      maxReplicas: 2
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: worker
              image: rayproject/ray:2.46.0
              resources:
                requests: {cpu: 1, memory: 1Gi}
