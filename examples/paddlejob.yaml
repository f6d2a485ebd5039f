# Two workers that run PaddlePaddle's self-check.
apiVersion: kubeflow.org/v1
kind: PaddleJob
metadata:
  name: paddle-check
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  paddleReplicaSpecs:
    Worker:
      replicas: 2
      restartPolicy: OnFailure
      template:
        spec:
          containers:
            - name: paddle
              image: paddlepaddle/paddle:3.0.0
              command: [python, -c, "import paddle; paddle.utils.run_check()"]
              resources:
                requests: {cpu: 500m, memory: 1Gi}
