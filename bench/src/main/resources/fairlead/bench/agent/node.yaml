# A cloud provider's GPU node. Population adds the images that a kubelet lists, and numbers each copy.
apiVersion: v1
kind: Node
metadata:
  name: gpu-xnodex.eu-west-1.compute.internal
  labels:
    beta.kubernetes.io/arch: amd64
    beta.kubernetes.io/instance-type: p5.48xlarge
    beta.kubernetes.io/os: linux
    example.com/capacity-type: reserved
    example.com/node-group: training-h100
    example.com/rack: r1
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: gpu-xnodex.eu-west-1.compute.internal
    kubernetes.io/os: linux
    node.kubernetes.io/instance-type: p5.48xlarge
    nvidia.com/cuda.driver.major: "570"
    nvidia.com/cuda.runtime.major: "12"
    nvidia.com/gpu.count: "8"
    nvidia.com/gpu.family: hopper
    nvidia.com/gpu.memory: "81559"
    nvidia.com/gpu.present: "true"
    nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3
    nvidia.com/mig.capable: "true"
    topology.kubernetes.io/region: eu-west-1
    topology.kubernetes.io/zone: eu-west-1a
  annotations:
    csi.volume.kubernetes.io/nodeid: '{"block.csi.example.com":"i-0a1b2c3d4exnodex"}'
    example.com/revision: xrevix
    node.alpha.kubernetes.io/ttl: "0"
    volumes.kubernetes.io/controller-managed-attach-detach: "true"
spec:
  providerID: example:///eu-west-1a/i-0a1b2c3d4exnodex
status:
  capacity: {cpu: "192", memory: 2000Gi, ephemeral-storage: 3000Gi, hugepages-2Mi: "0", nvidia.com/gpu: "8", pods: "110"}
  allocatable: {cpu: "190", memory: 1990Gi, ephemeral-storage: 2700Gi, hugepages-2Mi: "0", nvidia.com/gpu: "8", pods: "110"}
  addresses:
    - {type: Hostname, address: gpu-xnodex.eu-west-1.compute.internal}
  conditions:
    - {type: MemoryPressure, status: "False", reason: KubeletHasSufficientMemory, message: kubelet has sufficient memory available, lastHeartbeatTime: "2025-01-01T00:00:00Z", lastTransitionTime: "2025-01-01T00:00:00Z"}
    - {type: DiskPressure, status: "False", reason: KubeletHasNoDiskPressure, message: kubelet has no disk pressure, lastHeartbeatTime: "2025-01-01T00:00:00Z", lastTransitionTime: "2025-01-01T00:00:00Z"}
    - {type: PIDPressure, status: "False", reason: KubeletHasSufficientPID, message: kubelet has sufficient PID available, lastHeartbeatTime: "2025-01-01T00:00:00Z", lastTransitionTime: "2025-01-01T00:00:00Z"}
    - {type: Ready, status: "True", reason: KubeletReady, message: kubelet is posting ready status, lastHeartbeatTime: "2025-01-01T00:00:00Z", lastTransitionTime: "2025-01-01T00:00:00Z"}
  nodeInfo: {architecture: amd64, operatingSystem: linux, osImage: Ubuntu 24.04 LTS, kernelVersion: 6.8.0, containerRuntimeVersion: "containerd://2.0.5", kubeletVersion: v1.34.3}
