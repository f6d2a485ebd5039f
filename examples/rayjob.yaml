# A Ray cluster for the length of one job. The pod that submits the job counts against quota too.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: ray-resources
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  entrypoint: python -c "import ray; ray.init(); print(ray.cluster_resources())"
  shutdownAfterJobFinishes: true  # Required in a queue.
  rayClusterSpec:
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
