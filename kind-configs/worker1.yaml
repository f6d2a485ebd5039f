# A worker cluster with one node for jobs.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
name: fairlead-worker1
networking:
  podSubnet: 10.241.0.0/16
  serviceSubnet: 10.101.0.0/16
nodes:
  - role: control-plane
    image: kindest/node:v1.34.3
  - role: worker
    image: kindest/node:v1.34.3
