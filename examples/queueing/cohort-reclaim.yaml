# After cohort.yaml: speech needs all its eight GPUs, so one of vision's jobs is preempted and queued again.
apiVersion: batch/v1
kind: Job
metadata:
  name: transcribe
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: speech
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
