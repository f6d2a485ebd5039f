{{- define "fairlead.viewerRules" -}}
- apiGroups: [kueue.x-k8s.io]
  resources: [localqueues, workloads]
  verbs: [get, list, watch]
# Kubernetes' own role view may read pods' logs too.
- apiGroups: [inspect.fairlead.dev]
  resources: [workloads/explanation, workloads/log]
  verbs: [get]
- apiGroups: [visibility.kueue.x-k8s.io]
  resources: [localqueues/pendingworkloads]
  verbs: [get]
{{- end -}}

# For a RoleBinding: follow the jobs of a namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fairlead-viewer
  labels:
    {{- include "fairlead.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: {{ quote .Values.userRoles.aggregate }}
rules: {{- include "fairlead.viewerRules" . | nindent 2 }}
---
# For a RoleBinding: also pause and reactivate them, and ask about a job before submitting it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fairlead-editor
  labels:
    {{- include "fairlead.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: {{ quote .Values.userRoles.aggregate }}
rules:
  {{- include "fairlead.viewerRules" . | nindent 2 }}
  # Not workloads/status, which is the admission, nor localqueues, which open a ClusterQueue to a namespace.
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads]
    verbs: [patch, update, delete]
  - apiGroups: [inspect.fairlead.dev]
    resources: [explanations]
    verbs: [create]
---
# For a ClusterRoleBinding: see the clusters and the quota, but nobody's jobs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fairlead-fleet-viewer
  labels:
    {{- include "fairlead.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: {{ quote .Values.userRoles.aggregate }}
rules:
  - apiGroups: [fairlead.dev]
    resources: [workerclusters]
    verbs: [get, list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources:
      - admissionchecks
      - clusterqueues
      - cohorts
      - multikueueclusters
      - multikueueconfigs
      - resourceflavors
      - topologies
      - workloadpriorityclasses
    verbs: [get, list, watch]
---
# A ClusterQueue's pending workloads are of all namespaces, so this is for those who may view them all.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fairlead-pending-viewer
  labels:
    {{- include "fairlead.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: {{ quote .Values.userRoles.aggregate }}
rules:
  - apiGroups: [visibility.kueue.x-k8s.io]
    resources: [clusterqueues/pendingworkloads]
    verbs: [get]
{{- with .Values.userRoles.fleetViewerGroups }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fairlead-fleet-viewer
  labels: {{- include "fairlead.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fairlead-fleet-viewer}
subjects:
  {{- range . }}
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: {{ quote . }}}
  {{- end }}
{{- end }}
