# Teaches Fairlead the LeaderWorkerSet. Apply it to the hub, and worker.yaml to each worker. The hub needs the kind's
# CRD but must not run its controller, since the kind can be neither suspended nor handed to another manager.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fairlead-manager-leaderworkerset
rules:
  - apiGroups: [leaderworkerset.x-k8s.io]
    resources: [leaderworkersets]
    verbs: [get, list, watch, patch]
  - apiGroups: [leaderworkerset.x-k8s.io]
    resources: [leaderworkersets/status]
    verbs: [patch]
  - apiGroups: [leaderworkerset.x-k8s.io]
    resources: [leaderworkersets/finalizers]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fairlead-manager-leaderworkerset
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fairlead-manager-leaderworkerset}
subjects:
  - {kind: ServiceAccount, name: fairlead-manager, namespace: fairlead-system}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: leaderworkerset
  namespace: fairlead-system
  labels:
    fairlead.dev/job-kind: ""
data:
  kind.yaml: |
    apiVersion: leaderworkerset.x-k8s.io/v1
    kind: LeaderWorkerSet
    plural: leaderworkersets
    podSets:
      # Each replica is a group of `size` pods. With a leaderTemplate, one of them is made from that.
      - name: leader
        when: [{path: /spec/leaderWorkerTemplate/leaderTemplate}]
        template: /spec/leaderWorkerTemplate/leaderTemplate
        count: [{path: /spec/replicas}]
      - name: worker
        when: [{path: /spec/leaderWorkerTemplate/leaderTemplate}]
        template: /spec/leaderWorkerTemplate/workerTemplate
        count: [{path: /spec/replicas}, {path: /spec/leaderWorkerTemplate/size, minus: 1}]
      - name: main
        when: [{path: /spec/leaderWorkerTemplate/leaderTemplate, not: true}]
        template: /spec/leaderWorkerTemplate/workerTemplate
        count: [{path: /spec/replicas}, {path: /spec/leaderWorkerTemplate/size}]
    # It serves until it is deleted, so it has no `succeeded` and no `failed`.
    ready: [{condition: Available}]
