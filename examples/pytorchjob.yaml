# A master and two workers that sum a tensor.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: all-reduce
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      restartPolicy: OnFailure
      template: &pod
        spec:
          containers:
            - name: pytorch
              image: pytorch/pytorch:2.7.1-cuda12.8-cudnn9-runtime
              command:
                - python
                - -c
                - |
                  import torch, torch.distributed as dist
                  dist.init_process_group("gloo")
                  ones = torch.ones(1)
                  dist.all_reduce(ones)
                  print(f"rank {dist.get_rank()} counts {ones.item():.0f} ranks")
              resources:
                requests: {cpu: 500m, memory: 1Gi}
    Worker:
      replicas: 2
      restartPolicy: OnFailure
      template: *pod
