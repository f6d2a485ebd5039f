# A master and two workers that print their ranks. Put your own XGBoost image and command here.
apiVersion: kubeflow.org/v1
kind: XGBoostJob
metadata:
  name: xgboost-ranks
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  xgbReplicaSpecs:
    Master:
      replicas: 1
      restartPolicy: OnFailure
      template: &pod
        spec:
          containers:
            - name: xgboost
              image: python:3.13-slim
              command: [sh, -c, "echo Rank $RANK of $WORLD_SIZE; sleep 3"]
              resources:
                requests: {cpu: 500m, memory: 128Mi}
    Worker:
      replicas: 2
      restartPolicy: OnFailure
      template: *pod
