# A Deployment's running pod with a sidecar. Population numbers each copy, and gives some an anti-affinity.
apiVersion: v1
kind: Pod
metadata:
  name: inference-7d9f8b6c54-xpodxx
  namespace: team-xteamx
  labels:
    app.kubernetes.io/name: inference
    app.kubernetes.io/instance: inference-xpodxx
    app.kubernetes.io/version: 1.42.0
    app.kubernetes.io/managed-by: Helm
    pod-template-hash: 7d9f8b6c54
  annotations:
    checksum/config: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
    example.com/revision: xrevix
    prometheus.io/port: "9090"
    prometheus.io/scrape: "true"
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: inference-7d9f8b6c54, uid: 6f1c1f0e-8d0a-4c58-9d53-0b1f6c1a2b3c, controller: true, blockOwnerDeletion: true}
spec:
  nodeName: gpu-xnodex.eu-west-1.compute.internal
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: server
      image: registry.example.com/ml/inference:1.42.0
      args: [--model=/models/current, --port=8080, --metrics-port=9090, --max-batch-size=32]
      env:
        - {name: LOG_LEVEL, value: info}
        - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: "http://collector.monitoring.svc:4317"}
        - {name: OTEL_SERVICE_NAME, value: inference}
        - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: STORE_KEY, valueFrom: {secretKeyRef: {name: model-store, key: key}}}
      ports:
        - {name: http, containerPort: 8080}
        - {name: metrics, containerPort: 9090}
      readinessProbe: {httpGet: {path: /ready, port: http}}
      livenessProbe: {httpGet: {path: /live, port: http}}
      resources:
        requests: {cpu: 500m, memory: 2Gi, ephemeral-storage: 1Gi}
        limits: {memory: 4Gi}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts:
        - {name: config, mountPath: /etc/inference}
        - {name: models, mountPath: /models}
    - name: proxy
      image: registry.example.com/platform/proxy:2.7.1
      resources:
        requests: {cpu: 100m, memory: 128Mi}
        limits: {memory: 256Mi}
  volumes:
    - {name: config, configMap: {name: inference}}
    - {name: models, emptyDir: {}}
status:
  phase: Running
  hostIP: 10.0.0.1
  podIP: 10.1.0.1
  startTime: "2025-01-01T00:00:00Z"
  conditions:
    - {type: PodReadyToStartContainers, status: "True", lastTransitionTime: "2025-01-01T00:00:00Z"}
    - {type: Initialized, status: "True", lastTransitionTime: "2025-01-01T00:00:00Z"}
    - {type: Ready, status: "True", lastTransitionTime: "2025-01-01T00:00:00Z"}
    - {type: ContainersReady, status: "True", lastTransitionTime: "2025-01-01T00:00:00Z"}
    - {type: PodScheduled, status: "True", lastTransitionTime: "2025-01-01T00:00:00Z"}
  containerStatuses:
    - name: server
      ready: true
      started: true
      restartCount: 0
      state: {running: {startedAt: "2025-01-01T00:00:00Z"}}
      image: registry.example.com/ml/inference:1.42.0
      imageID: registry.example.com/ml/inference@sha256:2c26b46b68ffc68ff99b453c1d30413413422d706483bfa0f98a5e886266e7ae
      containerID: containerd://fcde2b2edba56bf408601fb721fe9b5c338d10ee429ea04fae5511b68fxpodxx
    - name: proxy
      ready: true
      started: true
      restartCount: 0
      state: {running: {startedAt: "2025-01-01T00:00:00Z"}}
      image: registry.example.com/platform/proxy:2.7.1
      imageID: registry.example.com/platform/proxy@sha256:baa5a0964d3320fbc0c6a922140453c8513ea24ab8fd0577034804a967248096
      containerID: containerd://7d865e959b2466918c9863afca942d0fb89d7c9ac0c99bafc3749504dexpodxx
