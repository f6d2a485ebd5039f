# The manager's account on the hub.
apiVersion: v1
kind: Namespace
metadata:
  name: fairlead-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fairlead-manager
  namespace: fairlead-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fairlead-manager
rules:
  # It suspends and resumes jobs and writes their status. It cannot create or delete one.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch, patch]
  - apiGroups: [batch]
    resources: [jobs/status]
    verbs: [patch]
  # Some hubs demand this of whoever makes a job the owner of a Workload.
  - apiGroups: [batch]
    resources: [jobs/finalizers]
    verbs: [update]
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [kueue.x-k8s.io]
    resources:
      - admissionchecks
      - clusterqueues
      - localqueues
      - multikueueclusters
      - multikueueconfigs
      - resourceflavors
      - workloadpriorityclasses
    verbs: [list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources:
      - admissionchecks/status
      - clusterqueues/status
      - localqueues/status
      - multikueueclusters/status
      - workloads/status
    verbs: [patch]
  - apiGroups: [fairlead.dev]
    resources: [workerclusters]
    verbs: [list, watch, create, patch]
  - apiGroups: [fairlead.dev]
    resources: [workerclusters/status]
    verbs: [patch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # It registers its own webhooks, and lists the others to notice Kueue's. RBAC cannot narrow create by name.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    verbs: [list, create]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [fairlead]
    verbs: [get, patch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - admissionchecks.kueue.x-k8s.io
      - clusterqueues.kueue.x-k8s.io
      - cohorts.kueue.x-k8s.io
      - localqueues.kueue.x-k8s.io
      - multikueueclusters.kueue.x-k8s.io
      - multikueueconfigs.kueue.x-k8s.io
      - resourceflavors.kueue.x-k8s.io
      - topologies.kueue.x-k8s.io
      - workerclusters.fairlead.dev
      - workloadpriorityclasses.kueue.x-k8s.io
      - workloads.kueue.x-k8s.io
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fairlead-manager
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fairlead-manager}
subjects:
  - {kind: ServiceAccount, name: fairlead-manager, namespace: fairlead-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fairlead-manager
  namespace: fairlead-system
rules:
  # The workers' kubeconfigs, and its own CA.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fairlead-manager
  namespace: fairlead-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fairlead-manager}
subjects:
  - {kind: ServiceAccount, name: fairlead-manager, namespace: fairlead-system}
