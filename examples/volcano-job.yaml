# A gang of three pods. The hub needs Volcano's CRD, and must not run its job controller.
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: gang
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  schedulerName: volcano
  queue: default  # Volcano's own queue, on the worker.
  minAvailable: 3
  plugins:
    env: []
    svc: []
  tasks:
    - name: leader
      replicas: 1
      template: &pod
        spec:
          restartPolicy: Never
          containers:
            - name: main
              image: busybox:1.37
              command: [sh, -c, "echo Task $VC_TASK_INDEX; sleep 3"]
              resources:
                requests: {cpu: 500m, memory: 64Mi}
    - name: worker
      replicas: 2
      template: *pod
