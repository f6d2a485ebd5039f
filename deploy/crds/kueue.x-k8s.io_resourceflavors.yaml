# Generated from the model in api/. Change that, then run `make generate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "resourceflavors.kueue.x-k8s.io"
spec:
  conversion:
    strategy: "Webhook"
    webhook:
      clientConfig:
        service:
          name: "fairlead-manager"
          namespace: "fairlead-system"
          path: "/convert"
          port: 443
      conversionReviewVersions:
      - "v1"
  group: "kueue.x-k8s.io"
  names:
    kind: "ResourceFlavor"
    plural: "resourceflavors"
    shortNames:
    - "flavor"
    - "flavors"
    - "rf"
    singular: "resourceflavor"
  scope: "Cluster"
  versions:
  - name: "v1beta2"
    schema:
      openAPIV3Schema:
        description: "A kind of node, such as a GPU model, that has quota of its own."
        properties:
          spec:
            description: "The settings of this ResourceFlavor."
            properties:
              nodeLabels:
                additionalProperties:
                  type: "string"
                description: "The labels of this flavor's nodes. Pods given the flavor\
                  \ get them as a node selector."
                maxProperties: 8
                type: "object"
                x-kubernetes-map-type: "atomic"
              nodeTaints:
                description: "Taints that a workload must tolerate to be given this\
                  \ flavor."
                items:
                  properties:
                    effect:
                      description: "NoSchedule, PreferNoSchedule or NoExecute."
                      type: "string"
                    key:
                      description: "The name of the taint."
                      type: "string"
                    timeAdded:
                      description: "When the taint was put on."
                      format: "date-time"
                      type: "string"
                    value:
                      description: "Its value, if it has one."
                      type: "string"
                  required:
                  - "effect"
                  - "key"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "unknown effect; use NoSchedule, PreferNoSchedule or\
                      \ NoExecute"
                    rule: "self.effect in ['NoSchedule', 'PreferNoSchedule', 'NoExecute']"
                maxItems: 8
                type: "array"
                x-kubernetes-list-type: "atomic"
              tolerations:
                description: "Tolerations added to pods that are given this flavor."
                items:
                  properties:
                    effect:
                      description: "The effect to tolerate. Leave it out to tolerate\
                        \ all."
                      type: "string"
                    key:
                      description: "The taint to tolerate. Leave it out, with operator\
                        \ Exists, to tolerate all."
                      type: "string"
                    operator:
                      description: "Equal, the default, compares the value. Exists\
                        \ accepts any."
                      type: "string"
                    tolerationSeconds:
                      description: "How long a pod may stay after a NoExecute taint\
                        \ appears. For ever if absent."
                      format: "int64"
                      type: "integer"
                    value:
                      description: "The value that the taint must have, for operator\
                        \ Equal."
                      type: "string"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "a toleration without a key matches every taint; add\
                      \ a key, or set operator to Exists"
                    rule: "has(self.key) || (has(self.operator) && self.operator ==\
                      \ 'Exists')"
                  - message: "tolerationSeconds only applies to eviction; remove it,\
                      \ or set effect to NoExecute"
                    rule: "!has(self.tolerationSeconds) || (has(self.effect) && self.effect\
                      \ == 'NoExecute')"
                  - message: "unknown operator; use Equal or Exists"
                    rule: "!has(self.operator) || self.operator in ['Equal', 'Exists']"
                  - message: "operator Exists compares no value; remove the value,\
                      \ or use Equal"
                    rule: "!has(self.operator) || self.operator != 'Exists' || !has(self.value)"
                  - message: "unknown effect; use NoSchedule, PreferNoSchedule or\
                      \ NoExecute"
                    rule: "!has(self.effect) || self.effect in ['NoSchedule', 'PreferNoSchedule',\
                      \ 'NoExecute']"
                maxItems: 8
                type: "array"
                x-kubernetes-list-type: "atomic"
              topologyName:
                description: "The Topology of this flavor's nodes, for topology-aware\
                  \ scheduling."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
            type: "object"
            x-kubernetes-validations:
            - message: "a flavor with a topology must select its nodes; add to nodeLabels"
              rule: "!has(self.topologyName) || self.nodeLabels.size() >= 1"
            - message: "nodeLabels cannot change in a flavor that has a topology;\
                \ create another flavor"
              rule: "!has(oldSelf.topologyName) || (has(self.nodeLabels) == has(oldSelf.nodeLabels)\
                \ && (!has(self.nodeLabels) || self.nodeLabels == oldSelf.nodeLabels))"
            - message: "tolerations cannot change in a flavor that has a topology;\
                \ create another flavor"
              rule: "!has(oldSelf.topologyName) || (has(self.tolerations) == has(oldSelf.tolerations)\
                \ && (!has(self.tolerations) || self.tolerations == oldSelf.tolerations))"
            - message: "topologyName cannot change once set; create another flavor"
              rule: "!has(oldSelf.topologyName) || (has(self.topologyName) && self.topologyName\
                \ == oldSelf.topologyName)"
        type: "object"
    served: true
    storage: true
  - deprecated: true
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "A kind of node, such as a GPU model, that has quota of its own."
        properties:
          spec:
            description: "The settings of this ResourceFlavor."
            properties:
              nodeLabels:
                additionalProperties:
                  type: "string"
                description: "The labels of this flavor's nodes. Pods given the flavor\
                  \ get them as a node selector."
                maxProperties: 8
                type: "object"
                x-kubernetes-map-type: "atomic"
              nodeTaints:
                description: "Taints that a workload must tolerate to be given this\
                  \ flavor."
                items:
                  properties:
                    effect:
                      description: "NoSchedule, PreferNoSchedule or NoExecute."
                      type: "string"
                    key:
                      description: "The name of the taint."
                      type: "string"
                    timeAdded:
                      description: "When the taint was put on."
                      format: "date-time"
                      type: "string"
                    value:
                      description: "Its value, if it has one."
                      type: "string"
                  required:
                  - "effect"
                  - "key"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "unknown effect; use NoSchedule, PreferNoSchedule or\
                      \ NoExecute"
                    rule: "self.effect in ['NoSchedule', 'PreferNoSchedule', 'NoExecute']"
                maxItems: 8
                type: "array"
                x-kubernetes-list-type: "atomic"
              tolerations:
                description: "Tolerations added to pods that are given this flavor."
                items:
                  properties:
                    effect:
                      description: "The effect to tolerate. Leave it out to tolerate\
                        \ all."
                      type: "string"
                    key:
                      description: "The taint to tolerate. Leave it out, with operator\
                        \ Exists, to tolerate all."
                      type: "string"
                    operator:
                      description: "Equal, the default, compares the value. Exists\
                        \ accepts any."
                      type: "string"
                    tolerationSeconds:
                      description: "How long a pod may stay after a NoExecute taint\
                        \ appears. For ever if absent."
                      format: "int64"
                      type: "integer"
                    value:
                      description: "The value that the taint must have, for operator\
                        \ Equal."
                      type: "string"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "a toleration without a key matches every taint; add\
                      \ a key, or set operator to Exists"
                    rule: "has(self.key) || (has(self.operator) && self.operator ==\
                      \ 'Exists')"
                  - message: "tolerationSeconds only applies to eviction; remove it,\
                      \ or set effect to NoExecute"
                    rule: "!has(self.tolerationSeconds) || (has(self.effect) && self.effect\
                      \ == 'NoExecute')"
                  - message: "unknown operator; use Equal or Exists"
                    rule: "!has(self.operator) || self.operator in ['Equal', 'Exists']"
                  - message: "operator Exists compares no value; remove the value,\
                      \ or use Equal"
                    rule: "!has(self.operator) || self.operator != 'Exists' || !has(self.value)"
                  - message: "unknown effect; use NoSchedule, PreferNoSchedule or\
                      \ NoExecute"
                    rule: "!has(self.effect) || self.effect in ['NoSchedule', 'PreferNoSchedule',\
                      \ 'NoExecute']"
                maxItems: 8
                type: "array"
                x-kubernetes-list-type: "atomic"
              topologyName:
                description: "The Topology of this flavor's nodes, for topology-aware\
                  \ scheduling."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
            type: "object"
            x-kubernetes-validations:
            - message: "a flavor with a topology must select its nodes; add to nodeLabels"
              rule: "!has(self.topologyName) || self.nodeLabels.size() >= 1"
            - message: "nodeLabels cannot change in a flavor that has a topology;\
                \ create another flavor"
              rule: "!has(oldSelf.topologyName) || (has(self.nodeLabels) == has(oldSelf.nodeLabels)\
                \ && (!has(self.nodeLabels) || self.nodeLabels == oldSelf.nodeLabels))"
            - message: "tolerations cannot change in a flavor that has a topology;\
                \ create another flavor"
              rule: "!has(oldSelf.topologyName) || (has(self.tolerations) == has(oldSelf.tolerations)\
                \ && (!has(self.tolerations) || self.tolerations == oldSelf.tolerations))"
            - message: "topologyName cannot change once set; create another flavor"
              rule: "!has(oldSelf.topologyName) || (has(self.topologyName) && self.topologyName\
                \ == oldSelf.topologyName)"
        type: "object"
    served: true
    storage: false
