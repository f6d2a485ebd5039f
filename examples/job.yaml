# An ordinary Job. The queue label is all that Fairlead needs.
apiVersion: batch/v1
kind: Job
metadata:
  name: hello
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sh, -c, "echo Hello from $(uname -m); sleep 3"]
          resources:
            requests:
              cpu: 500m
              memory: 64Mi
