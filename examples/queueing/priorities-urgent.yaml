# After priorities.yaml: preempts retrain, which starts over when this has ended.
apiVersion: batch/v1
kind: Job
metadata:
  name: hotfix
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: models
    kueue.x-k8s.io/priority-class: urgent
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
