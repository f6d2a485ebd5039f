# Generated from the model in api/. Change that, then run `make generate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "topologies.kueue.x-k8s.io"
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
    kind: "Topology"
    plural: "topologies"
    shortNames:
    - "topo"
    singular: "topology"
  scope: "Cluster"
  versions:
  - name: "v1beta2"
    schema:
      openAPIV3Schema:
        description: "The node labels that describe how a data centre is laid out."
        properties:
          spec:
            description: "The settings of this Topology."
            properties:
              levels:
                description: "The levels from widest to narrowest, such as block,\
                  \ rack and node. Cannot be changed."
                items:
                  properties:
                    nodeLabel:
                      description: "The node label whose value names a node's domain\
                        \ at this level."
                      maxLength: 316
                      minLength: 1
                      pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$"
                      type: "string"
                  required:
                  - "nodeLabel"
                  type: "object"
                maxItems: 16
                minItems: 1
                type: "array"
                x-kubernetes-list-type: "atomic"
                x-kubernetes-validations:
                - message: "cannot be changed; delete the object and create it again"
                  rule: "self == oldSelf"
                - message: "a level is listed twice; list each once"
                  rule: "size(self.filter(i, size(self.filter(j, j == i)) > 1)) ==\
                    \ 0"
                - message: "nothing is narrower than a node; list kubernetes.io/hostname\
                    \ last"
                  rule: "size(self.filter(i, i.nodeLabel == 'kubernetes.io/hostname'))\
                    \ == 0 || self[size(self) - 1].nodeLabel == 'kubernetes.io/hostname'"
            required:
            - "levels"
            type: "object"
        type: "object"
    served: true
    storage: true
  - deprecated: true
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "The node labels that describe how a data centre is laid out."
        properties:
          spec:
            description: "The settings of this Topology."
            properties:
              levels:
                description: "The levels from widest to narrowest, such as block,\
                  \ rack and node. Cannot be changed."
                items:
                  properties:
                    nodeLabel:
                      description: "The node label whose value names a node's domain\
                        \ at this level."
                      maxLength: 316
                      minLength: 1
                      pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$"
                      type: "string"
                  required:
                  - "nodeLabel"
                  type: "object"
                maxItems: 16
                minItems: 1
                type: "array"
                x-kubernetes-list-type: "atomic"
                x-kubernetes-validations:
                - message: "cannot be changed; delete the object and create it again"
                  rule: "self == oldSelf"
                - message: "a level is listed twice; list each once"
                  rule: "size(self.filter(i, size(self.filter(j, j == i)) > 1)) ==\
                    \ 0"
                - message: "nothing is narrower than a node; list kubernetes.io/hostname\
                    \ last"
                  rule: "size(self.filter(i, i.nodeLabel == 'kubernetes.io/hostname'))\
                    \ == 0 || self[size(self) - 1].nodeLabel == 'kubernetes.io/hostname'"
            required:
            - "levels"
            type: "object"
        type: "object"
    served: true
    storage: false
