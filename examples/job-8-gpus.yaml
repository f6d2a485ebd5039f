# Goes only to a worker that has eight free GPUs in one node, however many another has in all.
apiVersion: batch/v1
kind: Job
metadata:
  name: train-8-gpus
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  template:
    spec:
      restartPolicy: Never
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: main
          image: nvidia/cuda:12.8.1-base-ubuntu24.04
          command: [nvidia-smi, --list-gpus]
          resources:
            requests:
              cpu: 4
              memory: 16Gi
            limits:
              nvidia.com/gpu: 8
