replicas: 3
image: {repository: registry.example.com/fairlead/fairlead-manager, tag: "1.2", pullPolicy: Always}
imagePullSecrets: [{name: registry}]
agentUrl: wss://fairlead.example.com
agentService:
  type: LoadBalancer
  port: 443
  annotations: {example.com/internal: "true"}
  loadBalancerClass: example.com/internal
  loadBalancerSourceRanges: [192.0.2.0/24]
tls: {existingSecret: own-certificate}
configuration:
  multiKueue: {workerLostTimeout: 5m}
serviceMonitor: {enabled: true, labels: {release: prometheus}}
prometheusRule: {enabled: true, labels: {release: prometheus}}
logFormat: json
javaOptions: -XX:MaxRAMPercentage=50
extraEnv: [{name: TZ, value: UTC}]
podLabels: {team: platform}
podAnnotations: {example.com/owner: platform}
tolerations: [{key: system, operator: Exists}]
