# Generated from the model in api/. Change that, then run `make generate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "clusterqueues.kueue.x-k8s.io"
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
    kind: "ClusterQueue"
    plural: "clusterqueues"
    shortNames:
    - "cq"
    singular: "clusterqueue"
  scope: "Cluster"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.cohortName"
      name: "Cohort"
      priority: 0
      type: "string"
    - jsonPath: ".spec.queueingStrategy"
      name: "Strategy"
      priority: 1
      type: "string"
    - jsonPath: ".status.pendingWorkloads"
      name: "Pending Workloads"
      priority: 0
      type: "integer"
    - jsonPath: ".status.admittedWorkloads"
      name: "Admitted Workloads"
      priority: 1
      type: "integer"
    name: "v1beta2"
    schema:
      openAPIV3Schema:
        description: "A pool of quota, and the rules by which workloads get it."
        properties:
          spec:
            description: "The settings of this ClusterQueue."
            properties:
              admissionChecksStrategy:
                description: "The checks that a workload must pass once it holds quota."
                properties:
                  admissionChecks:
                    description: "The checks, each with the flavors it applies to."
                    items:
                      properties:
                        name:
                          description: "The AdmissionCheck."
                          maxLength: 316
                          minLength: 1
                          type: "string"
                        onFlavors:
                          description: "The check applies to workloads given one of\
                            \ these flavors, or to all if none is listed."
                          items:
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          maxItems: 64
                          type: "array"
                          x-kubernetes-list-type: "set"
                      required:
                      - "name"
                      type: "object"
                    maxItems: 64
                    minItems: 1
                    type: "array"
                    x-kubernetes-list-map-keys:
                    - "name"
                    x-kubernetes-list-type: "map"
                required:
                - "admissionChecks"
                type: "object"
              admissionScope:
                description: "How the LocalQueues that feed this queue take turns."
                properties:
                  admissionMode:
                    description: "UsageBasedAdmissionFairSharing favours the LocalQueues\
                      \ that have used least of late."
                    enum:
                    - "NoAdmissionFairSharing"
                    - "UsageBasedAdmissionFairSharing"
                    type: "string"
                required:
                - "admissionMode"
                type: "object"
              cohortName:
                description: "The cohort in which this queue lends and borrows quota."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
              concurrentAdmissionPolicy:
                description: "Lets a workload try for several flavors at once."
                properties:
                  migration:
                    description: "Whether a running workload moves when a better flavor\
                      \ frees up."
                    properties:
                      constraints:
                        description: "Limits on where it moves."
                        properties:
                          lastAcceptableFlavorName:
                            description: "It moves only to this flavor or to one listed\
                              \ before it."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                        type: "object"
                      mode:
                        description: "TryPreferredFlavors moves it to a flavor listed\
                          \ earlier; RetainFirstAdmission leaves it where it is."
                        enum:
                        - "RetainFirstAdmission"
                        - "TryPreferredFlavors"
                        maxLength: 253
                        type: "string"
                    required:
                    - "mode"
                    type: "object"
                required:
                - "migration"
                type: "object"
              fairSharing:
                description: "This queue's claim on the spare quota of its cohort."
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
              flavorFungibility:
                default: {}
                description: "Whether to settle for a flavor that needs borrowing\
                  \ or preemption, or to look at the next."
                properties:
                  preference:
                    description: "Decides between borrowing and preempting when no\
                      \ flavor fits without either."
                    enum:
                    - "BorrowingOverPreemption"
                    - "PreemptionOverBorrowing"
                    type: "string"
                  whenCanBorrow:
                    default: "MayStopSearch"
                    description: "For a flavor that fits by borrowing: MayStopSearch\
                      \ takes it, TryNextFlavor looks further first."
                    enum:
                    - "MayStopSearch"
                    - "TryNextFlavor"
                    type: "string"
                  whenCanPreempt:
                    default: "TryNextFlavor"
                    description: "For a flavor that fits by preempting: MayStopSearch\
                      \ takes it, TryNextFlavor looks further first."
                    enum:
                    - "MayStopSearch"
                    - "TryNextFlavor"
                    type: "string"
                type: "object"
                x-kubernetes-validations:
                - message: "preference has no effect unless whenCanBorrow and whenCanPreempt\
                    \ are both TryNextFlavor; set them so, or remove it"
                  rule: "!has(self.preference) || (self.whenCanBorrow == 'TryNextFlavor'\
                    \ && self.whenCanPreempt == 'TryNextFlavor')"
              namespaceSelector:
                description: "The namespaces whose workloads may use this queue. {}\
                  \ allows all; without a selector none may."
                properties:
                  matchExpressions:
                    description: "Tests on labels that must all pass."
                    items:
                      properties:
                        key:
                          description: "The label to test."
                          type: "string"
                        operator:
                          description: "In, NotIn, Exists or DoesNotExist."
                          type: "string"
                        values:
                          description: "The values for In and NotIn. The other operators\
                            \ take none."
                          items:
                            type: "string"
                          type: "array"
                          x-kubernetes-list-type: "atomic"
                      required:
                      - "key"
                      - "operator"
                      type: "object"
                    type: "array"
                    x-kubernetes-list-type: "atomic"
                  matchLabels:
                    additionalProperties:
                      type: "string"
                    description: "Labels that must all be present with these values."
                    type: "object"
                type: "object"
                x-kubernetes-map-type: "atomic"
              preemption:
                default: {}
                description: "Which admitted workloads a waiting one may evict to\
                  \ get quota."
                properties:
                  borrowWithinCohort:
                    default: {}
                    description: "Whether a workload that has to borrow may evict\
                      \ in other queues."
                    properties:
                      maxPriorityThreshold:
                        description: "Workloads above this priority are safe from\
                          \ borrowers."
                        format: "int32"
                        type: "integer"
                      policy:
                        default: "Never"
                        description: "LowerPriority lets a borrowing workload evict\
                          \ those of lower priority in other queues."
                        enum:
                        - "LowerPriority"
                        - "Never"
                        type: "string"
                    type: "object"
                  reclaimWithinCohort:
                    default: "Never"
                    description: "Which workloads of queues that borrow may be evicted\
                      \ to get this queue's own quota back."
                    enum:
                    - "Any"
                    - "LowerPriority"
                    - "Never"
                    type: "string"
                  withinClusterQueue:
                    default: "Never"
                    description: "Which workloads of this same queue may be evicted."
                    enum:
                    - "LowerOrNewerEqualPriority"
                    - "LowerPriority"
                    - "Never"
                    type: "string"
                type: "object"
                x-kubernetes-validations:
                - message: "borrowWithinCohort needs reclaiming; set reclaimWithinCohort\
                    \ to LowerPriority or Any"
                  rule: "!(self.reclaimWithinCohort == 'Never' && has(self.borrowWithinCohort)\
                    \ && self.borrowWithinCohort.policy != 'Never')"
              queueingStrategy:
                default: "BestEffortFIFO"
                description: "Workloads go by priority, then age. Under StrictFIFO\
                  \ one that cannot start blocks those behind it; under BestEffortFIFO\
                  \ they may pass it."
                enum:
                - "BestEffortFIFO"
                - "StrictFIFO"
                type: "string"
              resourceGroups:
                description: "The quota of this queue. A resource or a flavor appears\
                  \ in one group at most."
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
            x-kubernetes-validations:
            - message: "a queue outside a cohort has nobody to borrow from; set cohortName\
                \ or remove borrowingLimit"
              rule: "!has(self.cohortName) && has(self.resourceGroups) ? self.resourceGroups.all(rg,\
                \ rg.flavors.all(f, f.resources.all(r, !has(r.borrowingLimit)))) :\
                \ true"
          status:
            description: "The last observed state of this ClusterQueue."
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
                description: "The share that fair sharing ranks this queue by."
                properties:
                  weightedShare:
                    description: "The largest fraction borrowed of any resource, divided\
                      \ by the weight. 0 when nothing is borrowed."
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
                          borrowed:
                            anyOf:
                            - type: "integer"
                            - type: "string"
                            description: "The part of total that is above the nominal\
                              \ quota."
                            pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                              +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                            x-kubernetes-int-or-string: true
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
                          borrowed:
                            anyOf:
                            - type: "integer"
                            - type: "string"
                            description: "The part of total that is above the nominal\
                              \ quota."
                            pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                              +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                            x-kubernetes-int-or-string: true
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
    - jsonPath: ".spec.cohort"
      name: "Cohort"
      priority: 0
      type: "string"
    - jsonPath: ".spec.queueingStrategy"
      name: "Strategy"
      priority: 1
      type: "string"
    - jsonPath: ".status.pendingWorkloads"
      name: "Pending Workloads"
      priority: 0
      type: "integer"
    - jsonPath: ".status.admittedWorkloads"
      name: "Admitted Workloads"
      priority: 1
      type: "integer"
    deprecated: true
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "A pool of quota, and the rules by which workloads get it."
        properties:
          spec:
            description: "The settings of this ClusterQueue."
            properties:
              admissionChecks:
                description: "Checks that apply to every flavor. Stored as admissionChecksStrategy,\
                  \ which it replaces."
                items:
                  maxLength: 316
                  type: "string"
                type: "array"
                x-kubernetes-list-type: "atomic"
              admissionChecksStrategy:
                description: "The checks that a workload must pass once it holds quota."
                properties:
                  admissionChecks:
                    description: "The checks, each with the flavors it applies to."
                    items:
                      properties:
                        name:
                          description: "The AdmissionCheck."
                          maxLength: 316
                          minLength: 1
                          type: "string"
                        onFlavors:
                          description: "The check applies to workloads given one of\
                            \ these flavors, or to all if none is listed."
                          items:
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          maxItems: 64
                          type: "array"
                          x-kubernetes-list-type: "set"
                      required:
                      - "name"
                      type: "object"
                    maxItems: 64
                    minItems: 1
                    type: "array"
                    x-kubernetes-list-map-keys:
                    - "name"
                    x-kubernetes-list-type: "map"
                required:
                - "admissionChecks"
                type: "object"
              admissionScope:
                description: "How the LocalQueues that feed this queue take turns."
                properties:
                  admissionMode:
                    description: "UsageBasedAdmissionFairSharing favours the LocalQueues\
                      \ that have used least of late."
                    enum:
                    - "NoAdmissionFairSharing"
                    - "UsageBasedAdmissionFairSharing"
                    type: "string"
                required:
                - "admissionMode"
                type: "object"
              cohort:
                description: "The cohort in which this queue lends and borrows quota."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
              fairSharing:
                description: "This queue's claim on the spare quota of its cohort."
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
              flavorFungibility:
                default: {}
                description: "Whether to settle for a flavor that needs borrowing\
                  \ or preemption, or to look at the next."
                properties:
                  preference:
                    description: "Decides between borrowing and preempting when no\
                      \ flavor fits without either."
                    enum:
                    - "BorrowingOverPreemption"
                    - "PreemptionOverBorrowing"
                    type: "string"
                  whenCanBorrow:
                    default: "MayStopSearch"
                    description: "For a flavor that fits by borrowing: MayStopSearch\
                      \ takes it, TryNextFlavor looks further first. Borrow means\
                      \ MayStopSearch."
                    enum:
                    - "Borrow"
                    - "MayStopSearch"
                    - "TryNextFlavor"
                    type: "string"
                  whenCanPreempt:
                    default: "TryNextFlavor"
                    description: "For a flavor that fits by preempting: MayStopSearch\
                      \ takes it, TryNextFlavor looks further first. Preempt means\
                      \ MayStopSearch."
                    enum:
                    - "MayStopSearch"
                    - "Preempt"
                    - "TryNextFlavor"
                    type: "string"
                type: "object"
                x-kubernetes-validations:
                - message: "preference has no effect unless whenCanBorrow and whenCanPreempt\
                    \ are both TryNextFlavor; set them so, or remove it"
                  rule: "!has(self.preference) || (self.whenCanBorrow == 'TryNextFlavor'\
                    \ && self.whenCanPreempt == 'TryNextFlavor')"
              namespaceSelector:
                description: "The namespaces whose workloads may use this queue. {}\
                  \ allows all; without a selector none may."
                properties:
                  matchExpressions:
                    description: "Tests on labels that must all pass."
                    items:
                      properties:
                        key:
                          description: "The label to test."
                          type: "string"
                        operator:
                          description: "In, NotIn, Exists or DoesNotExist."
                          type: "string"
                        values:
                          description: "The values for In and NotIn. The other operators\
                            \ take none."
                          items:
                            type: "string"
                          type: "array"
                          x-kubernetes-list-type: "atomic"
                      required:
                      - "key"
                      - "operator"
                      type: "object"
                    type: "array"
                    x-kubernetes-list-type: "atomic"
                  matchLabels:
                    additionalProperties:
                      type: "string"
                    description: "Labels that must all be present with these values."
                    type: "object"
                type: "object"
                x-kubernetes-map-type: "atomic"
              preemption:
                default: {}
                description: "Which admitted workloads a waiting one may evict to\
                  \ get quota."
                properties:
                  borrowWithinCohort:
                    default: {}
                    description: "Whether a workload that has to borrow may evict\
                      \ in other queues."
                    properties:
                      maxPriorityThreshold:
                        description: "Workloads above this priority are safe from\
                          \ borrowers."
                        format: "int32"
                        type: "integer"
                      policy:
                        default: "Never"
                        description: "LowerPriority lets a borrowing workload evict\
                          \ those of lower priority in other queues."
                        enum:
                        - "LowerPriority"
                        - "Never"
                        type: "string"
                    type: "object"
                  reclaimWithinCohort:
                    default: "Never"
                    description: "Which workloads of queues that borrow may be evicted\
                      \ to get this queue's own quota back."
                    enum:
                    - "Any"
                    - "LowerPriority"
                    - "Never"
                    type: "string"
                  withinClusterQueue:
                    default: "Never"
                    description: "Which workloads of this same queue may be evicted."
                    enum:
                    - "LowerOrNewerEqualPriority"
                    - "LowerPriority"
                    - "Never"
                    type: "string"
                type: "object"
                x-kubernetes-validations:
                - message: "borrowWithinCohort needs reclaiming; set reclaimWithinCohort\
                    \ to LowerPriority or Any"
                  rule: "!(self.reclaimWithinCohort == 'Never' && has(self.borrowWithinCohort)\
                    \ && self.borrowWithinCohort.policy != 'Never')"
              queueingStrategy:
                default: "BestEffortFIFO"
                description: "Workloads go by priority, then age. Under StrictFIFO\
                  \ one that cannot start blocks those behind it; under BestEffortFIFO\
                  \ they may pass it."
                enum:
                - "BestEffortFIFO"
                - "StrictFIFO"
                type: "string"
              resourceGroups:
                description: "The quota of this queue. A resource or a flavor appears\
                  \ in one group at most."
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
            x-kubernetes-validations:
            - message: "a queue outside a cohort has nobody to borrow from; set cohort\
                \ or remove borrowingLimit"
              rule: "!has(self.cohort) && has(self.resourceGroups) ? self.resourceGroups.all(rg,\
                \ rg.flavors.all(f, f.resources.all(r, !has(r.borrowingLimit)))) :\
                \ true"
          status:
            description: "The last observed state of this ClusterQueue."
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
                description: "The share that fair sharing ranks this queue by."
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
                          borrowed:
                            anyOf:
                            - type: "integer"
                            - type: "string"
                            description: "The part of total that is above the nominal\
                              \ quota."
                            pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                              +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                            x-kubernetes-int-or-string: true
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
                          borrowed:
                            anyOf:
                            - type: "integer"
                            - type: "string"
                            description: "The part of total that is above the nominal\
                              \ quota."
                            pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                              +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                            x-kubernetes-int-or-string: true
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
              pendingWorkloadsStatus:
                description: "The head of the queue. Accepted but not stored, as v1beta2\
                  \ has no such field."
                properties:
                  clusterQueuePendingWorkload:
                    description: "The workloads that are next in line."
                    items:
                      properties:
                        name:
                          description: "The Workload."
                          type: "string"
                        namespace:
                          description: "Its namespace."
                          type: "string"
                      required:
                      - "name"
                      - "namespace"
                      type: "object"
                    type: "array"
                    x-kubernetes-list-type: "atomic"
                  lastChangeTime:
                    description: "When the list last changed."
                    format: "date-time"
                    type: "string"
                required:
                - "lastChangeTime"
                type: "object"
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
