# Generated from the model in api/. Change that, then run `make generate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "localqueues.kueue.x-k8s.io"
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
    kind: "LocalQueue"
    plural: "localqueues"
    shortNames:
    - "queue"
    - "queues"
    - "lq"
    singular: "localqueue"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.clusterQueue"
      name: "ClusterQueue"
      priority: 0
      type: "string"
    - jsonPath: ".status.pendingWorkloads"
      name: "Pending Workloads"
      priority: 0
      type: "integer"
    - jsonPath: ".status.admittedWorkloads"
      name: "Admitted Workloads"
      priority: 0
      type: "integer"
    name: "v1beta2"
    schema:
      openAPIV3Schema:
        description: "A namespace's way into a ClusterQueue. Jobs name it in their\
          \ queue label."
        properties:
          spec:
            description: "The settings of this LocalQueue."
            properties:
              clusterQueue:
                description: "The ClusterQueue whose quota these workloads use. Cannot\
                  \ be changed."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
                x-kubernetes-validations:
                - message: "cannot be changed; delete the object and create it again"
                  rule: "self == oldSelf"
              fairSharing:
                description: "This queue's weight among those that feed the same ClusterQueue."
                properties:
                  weight:
                    anyOf:
                    - type: "integer"
                    - type: "string"
                    default: 1
                    description: "Twice the weight earns twice the share. With 0,\
                      \ every other claimant goes first."
                    pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                      +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                    x-kubernetes-int-or-string: true
                type: "object"
              stopPolicy:
                default: "None"
                description: "Hold admits nothing new, HoldAndDrain also evicts what\
                  \ runs, None lets the queue work."
                enum:
                - "Hold"
                - "HoldAndDrain"
                - "None"
                type: "string"
            type: "object"
          status:
            description: "The last observed state of this LocalQueue."
            properties:
              admittedWorkloads:
                description: "How many unfinished workloads are admitted."
                format: "int32"
                type: "integer"
              conditions:
                description: "Active tells whether the queue can admit workloads,\
                  \ and if not, why."
                items:
                  properties:
                    lastTransitionTime:
                      description: "When status last changed."
                      format: "date-time"
                      type: "string"
                    message:
                      description: "Why, in a sentence for people. May be empty."
                      maxLength: 32768
                      type: "string"
                    observedGeneration:
                      description: "The metadata.generation that the condition was\
                        \ judged on."
                      format: "int64"
                      minimum: 0
                      type: "integer"
                    reason:
                      description: "Why, in one CamelCase word for programs."
                      maxLength: 1024
                      minLength: 1
                      pattern: "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$"
                      type: "string"
                    status:
                      description: "Whether it holds."
                      enum:
                      - "True"
                      - "False"
                      - "Unknown"
                      type: "string"
                    type:
                      description: "The aspect that the condition is about."
                      maxLength: 316
                      pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$"
                      type: "string"
                  required:
                  - "lastTransitionTime"
                  - "message"
                  - "reason"
                  - "status"
                  - "type"
                  type: "object"
                  x-kubernetes-map-type: "atomic"
                maxItems: 16
                type: "array"
                x-kubernetes-list-map-keys:
                - "type"
                x-kubernetes-list-type: "map"
              fairSharing:
                description: "The usage that fair sharing ranks this queue by."
                properties:
                  admissionFairSharingStatus:
                    description: "Past usage, for usage-based admission."
                    properties:
                      consumedResources:
                        additionalProperties:
                          anyOf:
                          - type: "integer"
                          - type: "string"
                          pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                            +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                          x-kubernetes-int-or-string: true
                        description: "Usage by resource, averaged so that the recent\
                          \ past counts most."
                        type: "object"
                      lastUpdate:
                        description: "When consumedResources was computed."
                        format: "date-time"
                        type: "string"
                    required:
                    - "consumedResources"
                    - "lastUpdate"
                    type: "object"
                  weightedShare:
                    description: "The largest fraction borrowed of any resource, divided\
                      \ by the weight."
                    format: "int64"
                    type: "integer"
                required:
                - "weightedShare"
                type: "object"
              flavorsReservation:
                description: "The quota that workloads hold, by flavor."
                items:
                  properties:
                    name:
                      description: "The ResourceFlavor."
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: "string"
                    resources:
                      description: "The amounts, by resource."
                      items:
                        properties:
                          name:
                            description: "The resource."
                            type: "string"
                          total:
                            anyOf:
                            - type: "integer"
                            - type: "string"
                            description: "The amount in use."
                            pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                              +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                            x-kubernetes-int-or-string: true
                        required:
                        - "name"
                        type: "object"
                      maxItems: 64
                      type: "array"
                      x-kubernetes-list-map-keys:
                      - "name"
                      x-kubernetes-list-type: "map"
                  required:
                  - "name"
                  - "resources"
                  type: "object"
                maxItems: 64
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              flavorsUsage:
                description: "The part of the held quota that belongs to admitted\
                  \ workloads, by flavor."
                items:
                  properties:
                    name:
                      description: "The ResourceFlavor."
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: "string"
                    resources:
                      description: "The amounts, by resource."
                      items:
                        properties:
                          name:
                            description: "The resource."
                            type: "string"
                          total:
                            anyOf:
                            - type: "integer"
                            - type: "string"
                            description: "The amount in use."
                            pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                              +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                            x-kubernetes-int-or-string: true
                        required:
                        - "name"
                        type: "object"
                      maxItems: 64
                      type: "array"
                      x-kubernetes-list-map-keys:
                      - "name"
                      x-kubernetes-list-type: "map"
                  required:
                  - "name"
                  - "resources"
                  type: "object"
                maxItems: 64
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              pendingWorkloads:
                description: "How many workloads wait for quota."
                format: "int32"
                type: "integer"
              reservingWorkloads:
                description: "How many unfinished workloads hold quota, admitted or\
                  \ not."
                format: "int32"
                type: "integer"
            type: "object"
        type: "object"
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: ".spec.clusterQueue"
      name: "ClusterQueue"
      priority: 0
      type: "string"
    - jsonPath: ".status.pendingWorkloads"
      name: "Pending Workloads"
      priority: 0
      type: "integer"
    - jsonPath: ".status.admittedWorkloads"
      name: "Admitted Workloads"
      priority: 0
      type: "integer"
    deprecated: true
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "A namespace's way into a ClusterQueue. Jobs name it in their\
          \ queue label."
        properties:
          spec:
            description: "The settings of this LocalQueue."
            properties:
              clusterQueue:
                description: "The ClusterQueue whose quota these workloads use. Cannot\
                  \ be changed."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
                x-kubernetes-validations:
                - message: "cannot be changed; delete the object and create it again"
                  rule: "self == oldSelf"
              fairSharing:
                description: "This queue's weight among those that feed the same ClusterQueue."
                properties:
                  weight:
                    anyOf:
                    - type: "integer"
                    - type: "string"
                    default: 1
                    description: "Twice the weight earns twice the share. With 0,\
                      \ every other claimant goes first."
                    pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                      +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                    x-kubernetes-int-or-string: true
                type: "object"
              stopPolicy:
                default: "None"
                description: "Hold admits nothing new, HoldAndDrain also evicts what\
                  \ runs, None lets the queue work."
                enum:
                - "Hold"
                - "HoldAndDrain"
                - "None"
                type: "string"
            type: "object"
          status:
            description: "The last observed state of this LocalQueue."
            properties:
              admittedWorkloads:
                description: "How many unfinished workloads are admitted."
                format: "int32"
                type: "integer"
              conditions:
                description: "Active tells whether the queue can admit workloads,\
                  \ and if not, why."
                items:
                  properties:
                    lastTransitionTime:
                      description: "When status last changed."
                      format: "date-time"
                      type: "string"
                    message:
                      description: "Why, in a sentence for people. May be empty."
                      maxLength: 32768
                      type: "string"
                    observedGeneration:
                      description: "The metadata.generation that the condition was\
                        \ judged on."
                      format: "int64"
                      minimum: 0
                      type: "integer"
                    reason:
                      description: "Why, in one CamelCase word for programs."
                      maxLength: 1024
                      minLength: 1
                      pattern: "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$"
                      type: "string"
                    status:
                      description: "Whether it holds."
                      enum:
                      - "True"
                      - "False"
                      - "Unknown"
                      type: "string"
                    type:
                      description: "The aspect that the condition is about."
                      maxLength: 316
                      pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$"
                      type: "string"
                  required:
                  - "lastTransitionTime"
                  - "message"
                  - "reason"
                  - "status"
                  - "type"
                  type: "object"
                  x-kubernetes-map-type: "atomic"
                maxItems: 16
                type: "array"
                x-kubernetes-list-map-keys:
                - "type"
                x-kubernetes-list-type: "map"
              fairSharing:
                description: "The usage that fair sharing ranks this queue by."
                properties:
                  admissionFairSharingStatus:
                    description: "Past usage, for usage-based admission."
                    properties:
                      consumedResources:
                        additionalProperties:
                          anyOf:
                          - type: "integer"
                          - type: "string"
                          pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                            +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                          x-kubernetes-int-or-string: true
                        description: "Usage by resource, averaged so that the recent\
                          \ past counts most."
                        type: "object"
                      lastUpdate:
                        description: "When consumedResources was computed."
                        format: "date-time"
                        type: "string"
                    required:
                    - "consumedResources"
                    - "lastUpdate"
                    type: "object"
                  weightedShare:
                    description: "The largest fraction borrowed of any resource, divided\
                      \ by the weight."
                    format: "int64"
                    type: "integer"
                required:
                - "weightedShare"
                type: "object"
              flavorUsage:
                description: "The part of the held quota that belongs to admitted\
                  \ workloads, by flavor."
                items:
                  properties:
                    name:
                      description: "The ResourceFlavor."
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: "string"
                    resources:
                      description: "The amounts, by resource."
                      items:
                        properties:
                          name:
                            description: "The resource."
                            type: "string"
                          total:
                            anyOf:
                            - type: "integer"
                            - type: "string"
                            description: "The amount in use."
                            pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                              +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                            x-kubernetes-int-or-string: true
                        required:
                        - "name"
                        type: "object"
                      maxItems: 64
                      type: "array"
                      x-kubernetes-list-map-keys:
                      - "name"
                      x-kubernetes-list-type: "map"
                  required:
                  - "name"
                  - "resources"
                  type: "object"
                maxItems: 64
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              flavors:
                description: "The flavors of the ClusterQueue. Accepted but not stored,\
                  \ as v1beta2 has no such field."
                items:
                  properties:
                    name:
                      description: "The ResourceFlavor."
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: "string"
                    nodeLabels:
                      additionalProperties:
                        type: "string"
                      description: "The labels of its nodes."
                      maxProperties: 8
                      type: "object"
                      x-kubernetes-map-type: "atomic"
                    nodeTaints:
                      description: "The taints of its nodes."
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
                        - message: "unknown effect; use NoSchedule, PreferNoSchedule\
                            \ or NoExecute"
                          rule: "self.effect in ['NoSchedule', 'PreferNoSchedule',\
                            \ 'NoExecute']"
                      maxItems: 8
                      type: "array"
                      x-kubernetes-list-type: "atomic"
                    resources:
                      description: "The resources that it offers."
                      items:
                        type: "string"
                      maxItems: 64
                      type: "array"
                      x-kubernetes-list-type: "set"
                    topology:
                      description: "The layout of its nodes."
                      properties:
                        levels:
                          description: "Its node labels, widest first."
                          items:
                            type: "string"
                          maxItems: 16
                          minItems: 1
                          type: "array"
                          x-kubernetes-list-type: "atomic"
                        name:
                          description: "The Topology."
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                          type: "string"
                      required:
                      - "levels"
                      - "name"
                      type: "object"
                  required:
                  - "name"
                  type: "object"
                maxItems: 64
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              flavorsReservation:
                description: "The quota that workloads hold, by flavor."
                items:
                  properties:
                    name:
                      description: "The ResourceFlavor."
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: "string"
                    resources:
                      description: "The amounts, by resource."
                      items:
                        properties:
                          name:
                            description: "The resource."
                            type: "string"
                          total:
                            anyOf:
                            - type: "integer"
                            - type: "string"
                            description: "The amount in use."
                            pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                              +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                            x-kubernetes-int-or-string: true
                        required:
                        - "name"
                        type: "object"
                      maxItems: 64
                      type: "array"
                      x-kubernetes-list-map-keys:
                      - "name"
                      x-kubernetes-list-type: "map"
                  required:
                  - "name"
                  - "resources"
                  type: "object"
                maxItems: 64
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              pendingWorkloads:
                description: "How many workloads wait for quota."
                format: "int32"
                type: "integer"
              reservingWorkloads:
                description: "How many unfinished workloads hold quota, admitted or\
                  \ not."
                format: "int32"
                type: "integer"
            type: "object"
        type: "object"
    served: true
    storage: false
    subresources:
      status: {}
