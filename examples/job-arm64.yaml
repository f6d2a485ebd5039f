# Goes only to a worker that has room on an arm64 node.
apiVersion: batch/v1
kind: Job
metadata:
  name: hello-arm64
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        kubernetes.io/arch: arm64
      containers:
        - name: main
          image: busybox:1.37
          command: [sh, -c, "echo Hello from $(uname -m); sleep 3"]
          resources:
            requests:
              cpu: 500m
              memory: 64Mi
