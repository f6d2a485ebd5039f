# A Job and the ConfigMap that it reads, which travel to the worker together.
# Give the AppWrapper's controller there the right to manage ConfigMaps, which its own role lacks.
apiVersion: workload.codeflare.dev/v1beta2
kind: AppWrapper
metadata:
  name: bundle
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  components:
    - template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: bundle
        data:
          GREETING: Hello
    - template:
        apiVersion: batch/v1
        kind: Job
        metadata:
          name: bundle
        spec:
          parallelism: 2
          completions: 2
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: busybox:1.37
                  command: [sh, -c, "echo $GREETING; sleep 3"]
                  envFrom:
                    - configMapRef: {name: bundle}
                  resources:
                    requests: {cpu: 500m, memory: 64Mi}
