# A driver and two Jobs of two workers each: five pods, admitted together and sent to one cluster.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: sweep
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  replicatedJobs:
    - name: driver
      template:
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: busybox:1.37
                  command: [sh, -c, "echo Driving; sleep 3"]
                  resources:
                    requests: {cpu: 500m, memory: 64Mi}
    - name: workers
      replicas: 2
      template:
        spec:
          parallelism: 2
          completions: 2
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: busybox:1.37
                  command: [sh, -c, "echo Working on part $JOB_COMPLETION_INDEX; sleep 3"]
                  resources:
                    requests: {cpu: 500m, memory: 64Mi}
