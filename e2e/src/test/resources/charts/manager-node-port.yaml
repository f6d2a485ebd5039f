replicas: 1
agentUrl: wss://192.0.2.1:30443
agentService: {type: NodePort, nodePort: 30443}
aggregatedApi: false
podSecurityContext: {runAsUser: null, runAsGroup: null}
userRoles: {fleetViewerGroups: ["system:authenticated"]}
