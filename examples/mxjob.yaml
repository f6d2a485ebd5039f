# A scheduler, a server and two workers that print their roles. Put your own MXNet image and command here.
# An MXJob has no managedBy, so it stays suspended on the hub while it runs on a worker.
apiVersion: kubeflow.org/v1
kind: MXJob
metadata:
  name: mxnet-roles
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  jobMode: MXTrain
  mxReplicaSpecs:
    Scheduler:
      replicas: 1
      restartPolicy: OnFailure
      template: &pod
        spec:
          containers:
            - name: mxnet
              image: python:3.13-slim
              command: [sh, -c, "echo I am a $DMLC_ROLE; sleep 3"]
              resources:
                requests: {cpu: 500m, memory: 128Mi}
    Server:
      replicas: 1
      restartPolicy: OnFailure
      template: *pod
    Worker:
      replicas: 2
      restartPolicy: OnFailure
      template: *pod
