# Generated from the model in api/. Change that, then run `make generate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "cohorts.kueue.x-k8s.io"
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
    kind: "Cohort"
    plural: "cohorts"
    shortNames:
    - "co"
    singular: "cohort"
  scope: "Cluster"
  versions:
  - name: "v1beta2"
    schema:
      openAPIV3Schema:
        description: "A group of ClusterQueues and other Cohorts that lend each other\
          \ unused quota."
        properties:
          spec:
            description: "The settings of this Cohort."
            properties:
              fairSharing:
                description: "This cohort's claim on the spare quota of its parent."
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
              parentName:
                description: "The cohort above this one. A root has none."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
              resourceGroups:
                description: "Quota that the members share on top of their own. Limits\
                  \ here apply to the whole subtree."
                items:
                  properties:
                    coveredResources:
                      description: "The resources that are given out together, such\
                        \ as cpu and memory."
                      items:
                        type: "string"
                      maxItems: 64
                      minItems: 1
                      type: "array"
                      x-kubernetes-list-type: "atomic"
                    flavors:
                      description: "The flavors that offer these resources, in the\
                        \ order in which they are tried."
                      items:
                        properties:
                          name:
                            description: "The ResourceFlavor."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          resources:
                            description: "The quota in this flavor for each covered\
                              \ resource."
                            items:
                              properties:
                                borrowingLimit:
                                  anyOf:
                                  - type: "integer"
                                  - type: "string"
                                  description: "The most that may be borrowed on top\
                                    \ of nominalQuota. No limit if absent."
                                  pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                                    +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                                  x-kubernetes-int-or-string: true
                                lendingLimit:
                                  anyOf:
                                  - type: "integer"
                                  - type: "string"
                                  description: "The most of nominalQuota that others\
                                    \ in the cohort may use. All of it if absent."
                                  pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                                    +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                                  x-kubernetes-int-or-string: true
                                name:
                                  description: "The resource, such as cpu or nvidia.com/gpu."
                                  type: "string"
                                nominalQuota:
                                  anyOf:
                                  - type: "integer"
                                  - type: "string"
                                  description: "The amount that can be used without\
                                    \ borrowing."
                                  pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                                    +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                                  x-kubernetes-int-or-string: true
                              required:
                              - "name"
                              - "nominalQuota"
                              type: "object"
                            maxItems: 64
                            minItems: 1
                            type: "array"
                            x-kubernetes-list-map-keys:
                            - "name"
                            x-kubernetes-list-type: "map"
                        required:
                        - "name"
                        - "resources"
                        type: "object"
                      maxItems: 64
                      minItems: 1
                      type: "array"
                      x-kubernetes-list-map-keys:
                      - "name"
                      x-kubernetes-list-type: "map"
                  required:
                  - "coveredResources"
                  - "flavors"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "each flavor must list exactly the resources in coveredResources"
                    rule: "self.flavors.all(x, size(x.resources) == size(self.coveredResources))"
                maxItems: 16
                type: "array"
                x-kubernetes-list-type: "atomic"
            type: "object"
          status:
            description: "The last observed state of this Cohort."
            properties:
              fairSharing:
                description: "The share that fair sharing ranks this cohort by."
                properties:
                  weightedShare:
                    description: "The largest fraction borrowed of any resource, divided\
                      \ by the weight. 0 when nothing is borrowed."
                    format: "int64"
                    type: "integer"
                required:
                - "weightedShare"
                type: "object"
            type: "object"
        type: "object"
    served: true
    storage: true
    subresources:
      status: {}
  - deprecated: true
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "A group of ClusterQueues and other Cohorts that lend each other\
          \ unused quota."
        properties:
          spec:
            description: "The settings of this Cohort."
            properties:
              fairSharing:
                description: "This cohort's claim on the spare quota of its parent."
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
              parentName:
                description: "The cohort above this one. A root has none."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
              resourceGroups:
                description: "Quota that the members share on top of their own. Limits\
                  \ here apply to the whole subtree."
                items:
                  properties:
                    coveredResources:
                      description: "The resources that are given out together, such\
                        \ as cpu and memory."
                      items:
                        type: "string"
                      maxItems: 64
                      minItems: 1
                      type: "array"
                      x-kubernetes-list-type: "atomic"
                    flavors:
                      description: "The flavors that offer these resources, in the\
                        \ order in which they are tried."
                      items:
                        properties:
                          name:
                            description: "The ResourceFlavor."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          resources:
                            description: "The quota in this flavor for each covered\
                              \ resource."
                            items:
                              properties:
                                borrowingLimit:
                                  anyOf:
                                  - type: "integer"
                                  - type: "string"
                                  description: "The most that may be borrowed on top\
                                    \ of nominalQuota. No limit if absent."
                                  pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                                    +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                                  x-kubernetes-int-or-string: true
                                lendingLimit:
                                  anyOf:
                                  - type: "integer"
                                  - type: "string"
                                  description: "The most of nominalQuota that others\
                                    \ in the cohort may use. All of it if absent."
                                  pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                                    +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                                  x-kubernetes-int-or-string: true
                                name:
                                  description: "The resource, such as cpu or nvidia.com/gpu."
                                  type: "string"
                                nominalQuota:
                                  anyOf:
                                  - type: "integer"
                                  - type: "string"
                                  description: "The amount that can be used without\
                                    \ borrowing."
                                  pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                                    +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                                  x-kubernetes-int-or-string: true
                              required:
                              - "name"
                              - "nominalQuota"
                              type: "object"
                            maxItems: 64
                            minItems: 1
                            type: "array"
                            x-kubernetes-list-map-keys:
                            - "name"
                            x-kubernetes-list-type: "map"
                        required:
                        - "name"
                        - "resources"
                        type: "object"
                      maxItems: 64
                      minItems: 1
                      type: "array"
                      x-kubernetes-list-map-keys:
                      - "name"
                      x-kubernetes-list-type: "map"
                  required:
                  - "coveredResources"
                  - "flavors"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "each flavor must list exactly the resources in coveredResources"
                    rule: "self.flavors.all(x, size(x.resources) == size(self.coveredResources))"
                maxItems: 16
                type: "array"
                x-kubernetes-list-type: "atomic"
            type: "object"
          status:
            description: "The last observed state of this Cohort."
            properties:
              fairSharing:
                description: "The share that fair sharing ranks this cohort by."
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
            type: "object"
        type: "object"
    served: true
    storage: false
    subresources:
      status: {}
