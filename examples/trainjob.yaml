# Two nodes that sum a tensor. It needs training-runtime.yaml on the hub and on the workers.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: two-nodes
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  runtimeRef:
    name: torch-cpu
  trainer:
    numNodes: 2
    command:
      - torchrun
      - --no-python
      - python
      - -c
      - |
        import torch, torch.distributed as dist
        dist.init_process_group("gloo")
        ones = torch.ones(1)
        dist.all_reduce(ones)
        print(f"rank {dist.get_rank()} counts {ones.item():.0f} ranks")
