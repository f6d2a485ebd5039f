# A launcher that runs hostname on two workers.
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: mpi-hosts
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  sshAuthMountPath: /home/mpiuser/.ssh
  runPolicy:
    cleanPodPolicy: Running
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      restartPolicy: OnFailure
      template:
        spec:
          containers:
            - name: launcher
              image: mpioperator/mpi-pi:openmpi
              command: [mpirun, -n, "2", hostname]
              securityContext: {runAsUser: 1000}
              resources:
                requests: {cpu: 500m, memory: 256Mi}
    Worker:
      replicas: 2
      restartPolicy: OnFailure
      template:
        spec:
          containers:
            - name: worker
              image: mpioperator/mpi-pi:openmpi
              command: [/usr/sbin/sshd, -De, -f, /home/mpiuser/.sshd_config]
              securityContext: {runAsUser: 1000}
              resources:
                requests: {cpu: 500m, memory: 256Mi}
