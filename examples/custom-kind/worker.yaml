# Lets Fairlead run LeaderWorkerSets on this worker. The description itself comes from the hub.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fairlead-agent-leaderworkerset
rules:
  - apiGroups: [leaderworkerset.x-k8s.io]
    resources: [leaderworkersets]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fairlead-agent-leaderworkerset
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fairlead-agent-leaderworkerset}
subjects:
  - {kind: ServiceAccount, name: fairlead-agent, namespace: fairlead-system}
  - {kind: ServiceAccount, name: fairlead-hub, namespace: fairlead-system}
