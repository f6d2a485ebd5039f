# Runs for ten minutes: long enough to follow its logs, or to drain its cluster.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  template:
    metadata:
      annotations:
        # Only for the sandbox, where no container runs.
        sandbox.fairlead.dev/run-for: 10m
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sh, -c, "for step in $(seq 600); do echo Step $step; sleep 1; done"]
          resources:
            requests:
              cpu: 500m
              memory: 64Mi
