# A worker cluster with two nodes for jobs.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
name: fairlead-worker2
networking:
  podSubnet: 10.242.0.0/16
  serviceSubnet: 10.102.0.0/16
nodes:
  - role: control-plane
    image: kindest/node:v1.34.3
  - role: worker
    image: kindest/node:v1.34.3
  - role: worker
    image: kindest/node:v1.34.3
