# For workers that run AppWrappers. The AppWrapper's webhook there demands that whoever creates one may create each
# of its components, and that is the agent. Every kind of job is covered already; list here what else may be wrapped.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fairlead-agent-appwrapper
rules:
  - apiGroups: [""]
    resources: [configmaps, pods, services]
    verbs: [create]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fairlead-agent-appwrapper
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fairlead-agent-appwrapper}
subjects:
  - {kind: ServiceAccount, name: fairlead-agent, namespace: fairlead-system}
  - {kind: ServiceAccount, name: fairlead-hub, namespace: fairlead-system}
