# The hub holds the queues and runs the manager.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
name: fairlead-hub
networking:
  podSubnet: 10.240.0.0/16
  serviceSubnet: 10.100.0.0/16
nodes:
  - role: control-plane
    image: kindest/node:v1.34.3
