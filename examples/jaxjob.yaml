# Two workers that print their process numbers. Put your own JAX image and command here.
# JAXJob's operator ignores managedBy, so the job stays suspended on the hub while it runs on a worker.
apiVersion: kubeflow.org/v1
kind: JAXJob
metadata:
  name: jax-processes
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  jaxReplicaSpecs:
    Worker:
      replicas: 2
      restartPolicy: OnFailure
      template:
        spec:
          containers:
            - name: jax
              image: python:3.13-slim
              command: [sh, -c, "echo Process $PROCESS_ID of $NUM_PROCESSES; sleep 3"]
              resources:
                requests: {cpu: 500m, memory: 128Mi}
