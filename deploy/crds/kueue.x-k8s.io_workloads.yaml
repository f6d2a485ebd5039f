# Generated from the model in api/. Change that, then run `make generate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "workloads.kueue.x-k8s.io"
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
    kind: "Workload"
    plural: "workloads"
    shortNames:
    - "kwl"
    - "kueueworkload"
    - "kueueworkloads"
    singular: "workload"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.queueName"
      name: "Queue"
      priority: 0
      type: "string"
    - jsonPath: ".status.admission.clusterQueue"
      name: "Reserved in"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type=='Admitted')].status"
      name: "Admitted"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type=='Finished')].status"
      name: "Finished"
      priority: 0
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    name: "v1beta2"
    schema:
      openAPIV3Schema:
        description: "A job as the queues see it: its pods, its priority and its admission."
        properties:
          spec:
            description: "The settings of this Workload."
            properties:
              active:
                default: true
                description: "Set to false to stop the workload and keep it out of\
                  \ the queue."
                type: "boolean"
              maximumExecutionTimeSeconds:
                description: "The workload is deactivated once it has been admitted\
                  \ this long, over all attempts."
                format: "int32"
                minimum: 1.0
                type: "integer"
              podSets:
                description: "The groups of identical pods that must start together."
                items:
                  properties:
                    count:
                      default: 1
                      description: "How many pods the set has."
                      format: "int32"
                      minimum: 0.0
                      type: "integer"
                    minCount:
                      description: "The fewest pods the job can run with, if it accepts\
                        \ partial admission."
                      format: "int32"
                      minimum: 1.0
                      type: "integer"
                    name:
                      default: "main"
                      description: "Tells this pod set from the workload's others."
                      maxLength: 63
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: "string"
                    template:
                      description: "The pod template, as the job has it."
                      type: "object"
                      x-kubernetes-map-type: "atomic"
                      x-kubernetes-preserve-unknown-fields: true
                    topologyRequest:
                      description: "How close together the pods must run."
                      properties:
                        podIndexLabel:
                          description: "The pod label that holds each pod's rank."
                          maxLength: 317
                          type: "string"
                        podSetGroupName:
                          description: "Pod sets with the same group name get the\
                            \ same flavor and domain."
                          maxLength: 256
                          type: "string"
                        podSetSliceRequiredTopology:
                          description: "The node label of the level at which each\
                            \ slice of pods must share one domain."
                          maxLength: 63
                          type: "string"
                        podSetSliceSize:
                          description: "How many pods make a slice."
                          format: "int32"
                          type: "integer"
                        podsetSliceRequiredTopologyConstraints:
                          description: "Slices within slices, from the widest level\
                            \ to the narrowest."
                          items:
                            properties:
                              size:
                                description: "How many pods make a slice at this level."
                                format: "int32"
                                minimum: 1.0
                                type: "integer"
                              topology:
                                description: "The node label of the level at which\
                                  \ each slice must share one domain."
                                maxLength: 63
                                minLength: 1
                                type: "string"
                            required:
                            - "size"
                            - "topology"
                            type: "object"
                          maxItems: 3
                          type: "array"
                          x-kubernetes-list-type: "atomic"
                        preferred:
                          description: "The node label of the level at which the pods\
                            \ should share one domain; wider levels are tried next."
                          maxLength: 63
                          type: "string"
                        required:
                          description: "The node label of the level at which all pods\
                            \ must share one domain."
                          maxLength: 63
                          type: "string"
                        subGroupCount:
                          description: "How many subgroups the pod set has."
                          format: "int32"
                          type: "integer"
                        subGroupIndexLabel:
                          description: "The pod label that holds the number of a pod's\
                            \ subgroup, such as a JobSet's child Job."
                          maxLength: 317
                          type: "string"
                        unconstrained:
                          description: "True if the pods may go wherever there is\
                            \ room."
                          type: "boolean"
                      type: "object"
                  required:
                  - "template"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "minCount is above count; lower it"
                    rule: "has(self.minCount) ? self.minCount <= self.count : true"
                maxItems: 18
                minItems: 1
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              preemptionGates:
                description: "The workload preempts no other while one of these gates\
                  \ is closed."
                items:
                  properties:
                    name:
                      description: "The name of the gate."
                      maxLength: 63
                      minLength: 1
                      type: "string"
                  required:
                  - "name"
                  type: "object"
                maxItems: 8
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              priority:
                description: "Higher goes first. Taken from the priority class when\
                  \ there is one."
                format: "int32"
                type: "integer"
              priorityClassRef:
                description: "The class that priority was taken from."
                properties:
                  group:
                    description: "The API group of the class."
                    enum:
                    - "kueue.x-k8s.io"
                    - "scheduling.k8s.io"
                    type: "string"
                  kind:
                    description: "The kind of the class."
                    enum:
                    - "PriorityClass"
                    - "WorkloadPriorityClass"
                    type: "string"
                  name:
                    description: "The name of the class."
                    maxLength: 253
                    minLength: 1
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                required:
                - "group"
                - "kind"
                - "name"
                type: "object"
                x-kubernetes-validations:
                - message: "with group scheduling.k8s.io, set kind to PriorityClass"
                  rule: "self.group == 'scheduling.k8s.io' ? self.kind == 'PriorityClass'\
                    \ : true"
                - message: "with group kueue.x-k8s.io, set kind to WorkloadPriorityClass"
                  rule: "self.group == 'kueue.x-k8s.io' ? self.kind == 'WorkloadPriorityClass'\
                    \ : true"
              queueName:
                description: "The LocalQueue, in the same namespace, that the workload\
                  \ waits in. Fixed while it holds quota."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
            type: "object"
            x-kubernetes-validations:
            - message: "priorityClassRef needs priority; set it to the value of the\
                \ class"
              rule: "!has(self.priorityClassRef) || has(self.priority)"
          status:
            description: "The last observed state of this Workload."
            properties:
              accumulatedPastExecutionTimeSeconds:
                description: "Seconds spent admitted in earlier attempts."
                format: "int32"
                type: "integer"
              admission:
                description: "The quota that the workload holds. Absent while it waits."
                properties:
                  clusterQueue:
                    description: "The ClusterQueue whose quota is held."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  podSetAssignments:
                    description: "What each pod set was given."
                    items:
                      properties:
                        count:
                          description: "How many pods were admitted."
                          format: "int32"
                          minimum: 0.0
                          type: "integer"
                        delayedTopologyRequest:
                          description: "Pending while the topology assignment is put\
                            \ off until later, Ready once it is made."
                          enum:
                          - "Pending"
                          - "Ready"
                          maxLength: 7
                          type: "string"
                        flavors:
                          additionalProperties:
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          description: "The ResourceFlavor given for each resource."
                          type: "object"
                        name:
                          default: "main"
                          description: "The pod set."
                          maxLength: 63
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                          type: "string"
                        resourceUsage:
                          additionalProperties:
                            anyOf:
                            - type: "integer"
                            - type: "string"
                            pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                              +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                            x-kubernetes-int-or-string: true
                          description: "The quota that all pods of the set hold together."
                          type: "object"
                        topologyAssignment:
                          description: "The topology domains that the pods go to."
                          properties:
                            levels:
                              description: "The node labels that identify a domain,\
                                \ widest first."
                              items:
                                maxLength: 317
                                type: "string"
                              maxItems: 16
                              minItems: 1
                              type: "array"
                              x-kubernetes-list-type: "atomic"
                            slices:
                              description: "The domains, in batches. The assignment\
                                \ is all of them together."
                              items:
                                properties:
                                  domainCount:
                                    description: "How many domains this slice has."
                                    format: "int32"
                                    minimum: 1.0
                                    type: "integer"
                                  podCounts:
                                    description: "How many pods go to each domain."
                                    properties:
                                      individual:
                                        description: "Each domain's count, if they\
                                          \ differ."
                                        items:
                                          format: "int32"
                                          minimum: 1.0
                                          type: "integer"
                                        maxItems: 100000
                                        minItems: 1
                                        type: "array"
                                        x-kubernetes-list-type: "atomic"
                                      universal:
                                        description: "The count, if all domains have\
                                          \ the same."
                                        format: "int32"
                                        minimum: 1.0
                                        type: "integer"
                                    type: "object"
                                    x-kubernetes-validations:
                                    - message: "set either universal or individual,\
                                        \ and not both"
                                      rule: "has(self.universal) != has(self.individual)"
                                  valuesPerLevel:
                                    description: "For each level, the label values\
                                      \ of the domains."
                                    items:
                                      properties:
                                        individual:
                                          description: "The values, if they differ."
                                          properties:
                                            prefix:
                                              description: "Goes before every root."
                                              maxLength: 63
                                              type: "string"
                                            roots:
                                              description: "Each domain's value, less\
                                                \ prefix and suffix."
                                              items:
                                                maxLength: 63
                                                type: "string"
                                              maxItems: 100000
                                              minItems: 1
                                              type: "array"
                                              x-kubernetes-list-type: "atomic"
                                            suffix:
                                              description: "Goes after every root."
                                              maxLength: 63
                                              type: "string"
                                          required:
                                          - "roots"
                                          type: "object"
                                        universal:
                                          description: "The value, if all domains\
                                            \ have the same."
                                          maxLength: 63
                                          type: "string"
                                      type: "object"
                                      x-kubernetes-validations:
                                      - message: "set either universal or individual,\
                                          \ and not both"
                                        rule: "has(self.universal) != has(self.individual)"
                                    maxItems: 16
                                    minItems: 1
                                    type: "array"
                                    x-kubernetes-list-type: "atomic"
                                required:
                                - "domainCount"
                                - "podCounts"
                                - "valuesPerLevel"
                                type: "object"
                                x-kubernetes-validations:
                                - message: "podCounts.individual needs one entry for\
                                    \ each of domainCount"
                                  rule: "!has(self.podCounts.individual) || size(self.podCounts.individual)\
                                    \ == self.domainCount"
                                - message: "individual.roots needs one entry for each\
                                    \ of domainCount"
                                  rule: "self.valuesPerLevel.all(x, !has(x.individual)\
                                    \ || size(x.individual.roots) == self.domainCount)"
                              maxItems: 1000
                              type: "array"
                              x-kubernetes-list-type: "atomic"
                          required:
                          - "levels"
                          - "slices"
                          type: "object"
                          x-kubernetes-validations:
                          - message: "valuesPerLevel needs one entry for each of levels"
                            rule: "self.slices.all(x, size(x.valuesPerLevel) == size(self.levels))"
                      type: "object"
                    maxItems: 18
                    type: "array"
                    x-kubernetes-list-map-keys:
                    - "name"
                    x-kubernetes-list-type: "map"
                type: "object"
                x-kubernetes-map-type: "atomic"
              admissionChecks:
                description: "The answer of each check that the ClusterQueue asks\
                  \ for."
                items:
                  properties:
                    lastTransitionTime:
                      description: "When state last changed."
                      format: "date-time"
                      type: "string"
                    message:
                      description: "Why the check is in this state. May be empty."
                      maxLength: 32768
                      type: "string"
                    name:
                      description: "The AdmissionCheck."
                      maxLength: 316
                      minLength: 1
                      type: "string"
                    podSetUpdates:
                      description: "What the check wants added to the pods before\
                        \ they start."
                      items:
                        properties:
                          annotations:
                            additionalProperties:
                              type: "string"
                            description: "Annotations to add to its pods."
                            type: "object"
                          labels:
                            additionalProperties:
                              type: "string"
                            description: "Labels to add to its pods."
                            type: "object"
                          name:
                            description: "The pod set."
                            maxLength: 63
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                            type: "string"
                          nodeSelector:
                            additionalProperties:
                              type: "string"
                            description: "Entries to add to the node selector of its\
                              \ pods."
                            type: "object"
                          tolerations:
                            description: "Tolerations to add to its pods."
                            items:
                              properties:
                                effect:
                                  description: "The effect to tolerate. Leave it out\
                                    \ to tolerate all."
                                  type: "string"
                                key:
                                  description: "The taint to tolerate. Leave it out,\
                                    \ with operator Exists, to tolerate all."
                                  type: "string"
                                operator:
                                  description: "Equal, the default, compares the value.\
                                    \ Exists accepts any."
                                  type: "string"
                                tolerationSeconds:
                                  description: "How long a pod may stay after a NoExecute\
                                    \ taint appears. For ever if absent."
                                  format: "int64"
                                  type: "integer"
                                value:
                                  description: "The value that the taint must have,\
                                    \ for operator Equal."
                                  type: "string"
                              type: "object"
                              x-kubernetes-validations:
                              - message: "a toleration without a key matches every\
                                  \ taint; add a key, or set operator to Exists"
                                rule: "has(self.key) || (has(self.operator) && self.operator\
                                  \ == 'Exists')"
                              - message: "tolerationSeconds only applies to eviction;\
                                  \ remove it, or set effect to NoExecute"
                                rule: "!has(self.tolerationSeconds) || (has(self.effect)\
                                  \ && self.effect == 'NoExecute')"
                              - message: "unknown operator; use Equal or Exists"
                                rule: "!has(self.operator) || self.operator in ['Equal',\
                                  \ 'Exists']"
                              - message: "operator Exists compares no value; remove\
                                  \ the value, or use Equal"
                                rule: "!has(self.operator) || self.operator != 'Exists'\
                                  \ || !has(self.value)"
                              - message: "unknown effect; use NoSchedule, PreferNoSchedule\
                                  \ or NoExecute"
                                rule: "!has(self.effect) || self.effect in ['NoSchedule',\
                                  \ 'PreferNoSchedule', 'NoExecute']"
                            maxItems: 8
                            type: "array"
                            x-kubernetes-list-type: "atomic"
                        required:
                        - "name"
                        type: "object"
                      maxItems: 18
                      type: "array"
                      x-kubernetes-list-type: "atomic"
                    requeueAfterSeconds:
                      description: "After Retry, how long to wait before the workload\
                        \ is queued again."
                      format: "int32"
                      minimum: 0.0
                      type: "integer"
                    retryCount:
                      description: "How often the check has answered Retry."
                      format: "int32"
                      minimum: 0.0
                      type: "integer"
                    state:
                      description: "Ready lets the workload start, Retry sends it\
                        \ back to the queue, Rejected deactivates it."
                      enum:
                      - "Pending"
                      - "Ready"
                      - "Rejected"
                      - "Retry"
                      type: "string"
                  required:
                  - "lastTransitionTime"
                  - "message"
                  - "name"
                  - "state"
                  type: "object"
                maxItems: 8
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              clusterName:
                description: "The worker cluster that runs the workload."
                maxLength: 256
                type: "string"
              conditions:
                description: "Where the workload stands: QuotaReserved, Admitted,\
                  \ PodsReady, Evicted, Requeued, Finished and others."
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
              nominatedClusterNames:
                description: "The worker clusters under consideration. Empty once\
                  \ clusterName is set."
                items:
                  maxLength: 256
                  type: "string"
                maxItems: 20
                type: "array"
                x-kubernetes-list-type: "atomic"
              preemptionGates:
                description: "The position of each gate in spec.preemptionGates."
                items:
                  properties:
                    lastTransitionTime:
                      description: "When position last changed."
                      format: "date-time"
                      type: "string"
                    name:
                      description: "The name of the gate."
                      maxLength: 63
                      minLength: 1
                      type: "string"
                    position:
                      description: "Closed keeps the workload from preempting."
                      enum:
                      - "Closed"
                      - "Open"
                      type: "string"
                  required:
                  - "lastTransitionTime"
                  - "name"
                  - "position"
                  type: "object"
                maxItems: 8
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              reclaimablePods:
                description: "Pods that are done, so that their quota can go back\
                  \ early."
                items:
                  properties:
                    count:
                      description: "How many of its pods need no quota any more."
                      format: "int32"
                      minimum: 0.0
                      type: "integer"
                    name:
                      description: "The pod set."
                      maxLength: 63
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: "string"
                  required:
                  - "count"
                  - "name"
                  type: "object"
                maxItems: 18
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              requeueState:
                description: "The back-off after an eviction."
                properties:
                  count:
                    description: "How often the workload has been put back in the\
                      \ queue."
                    format: "int32"
                    minimum: 0.0
                    type: "integer"
                  requeueAt:
                    description: "The workload is not considered before this time."
                    format: "date-time"
                    type: "string"
                type: "object"
              resourceRequests:
                description: "What a waiting workload asks for, by pod set."
                items:
                  properties:
                    name:
                      description: "The pod set."
                      maxLength: 63
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: "string"
                    resources:
                      additionalProperties:
                        anyOf:
                        - type: "integer"
                        - type: "string"
                        pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                          +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                        x-kubernetes-int-or-string: true
                      description: "What all its pods ask for together."
                      type: "object"
                  required:
                  - "name"
                  type: "object"
                maxItems: 18
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              schedulingStats:
                description: "Counts of what has happened to the workload."
                properties:
                  evictions:
                    description: "How often the workload was evicted, by cause."
                    items:
                      properties:
                        count:
                          description: "How many evictions had this reason and cause."
                          format: "int32"
                          minimum: 0.0
                          type: "integer"
                        reason:
                          description: "The reason that the Evicted condition gave."
                          maxLength: 316
                          type: "string"
                        underlyingCause:
                          description: "A finer cause, or the empty string."
                          maxLength: 316
                          type: "string"
                      required:
                      - "count"
                      - "reason"
                      - "underlyingCause"
                      type: "object"
                    maxItems: 256
                    type: "array"
                    x-kubernetes-list-map-keys:
                    - "reason"
                    - "underlyingCause"
                    x-kubernetes-list-type: "map"
                type: "object"
              unhealthyNodes:
                description: "Failed nodes that the topology assignment still names."
                items:
                  properties:
                    name:
                      description: "The node."
                      maxLength: 63
                      type: "string"
                  required:
                  - "name"
                  type: "object"
                maxItems: 8
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
            type: "object"
            x-kubernetes-validations:
            - message: "clusterName cannot go from one cluster to another; clear it\
                \ first"
              rule: "!has(oldSelf.clusterName) || !has(self.clusterName) || oldSelf.clusterName\
                \ == self.clusterName"
            - message: "clusterName and nominatedClusterNames cannot both be set;\
                \ clear one"
              rule: "!has(self.clusterName) || !has(self.nominatedClusterNames) ||\
                \ size(self.nominatedClusterNames) == 0"
        type: "object"
        x-kubernetes-validations:
        - message: "a workload that holds quota needs one podSetAssignment for each\
            \ pod set"
          rule: "!has(self.status) || !has(self.status.admission) || size(self.spec.podSets)\
            \ == size(self.status.admission.podSetAssignments) || !(has(self.status)\
            \ && has(self.status.conditions) && self.status.conditions.exists(c, c.type\
            \ == 'QuotaReserved' && c.status == 'True'))"
        - message: "priorityClassRef cannot be added or removed while the workload\
            \ holds quota; deactivate it first"
          rule: "has(oldSelf.spec.priorityClassRef) == has(self.spec.priorityClassRef)\
            \ || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,\
            \ c.type == 'QuotaReserved' && c.status == 'True'))"
        - message: "priorityClassRef cannot change group or kind while the workload\
            \ holds quota; deactivate it first"
          rule: "!has(oldSelf.spec.priorityClassRef) || !has(self.spec.priorityClassRef)\
            \ || (oldSelf.spec.priorityClassRef.group == self.spec.priorityClassRef.group\
            \ && oldSelf.spec.priorityClassRef.kind == self.spec.priorityClassRef.kind)\
            \ || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,\
            \ c.type == 'QuotaReserved' && c.status == 'True'))"
        - message: "a PriorityClass cannot be swapped while the workload holds quota;\
            \ deactivate it first"
          rule: "!has(oldSelf.spec.priorityClassRef) || !has(self.spec.priorityClassRef)\
            \ || oldSelf.spec.priorityClassRef.name == self.spec.priorityClassRef.name\
            \ || self.spec.priorityClassRef.group != 'scheduling.k8s.io' || self.spec.priorityClassRef.kind\
            \ != 'PriorityClass' || !(has(oldSelf.status) && has(oldSelf.status.conditions)\
            \ && oldSelf.status.conditions.exists(c, c.type == 'QuotaReserved' &&\
            \ c.status == 'True'))"
        - message: "queueName cannot change while the workload holds quota; deactivate\
            \ it first"
          rule: "(has(oldSelf.spec.queueName) == has(self.spec.queueName) && (!has(oldSelf.spec.queueName)\
            \ || oldSelf.spec.queueName == self.spec.queueName)) || !(has(oldSelf.status)\
            \ && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,\
            \ c.type == 'QuotaReserved' && c.status == 'True')) || !(has(self.status)\
            \ && has(self.status.conditions) && self.status.conditions.exists(c, c.type\
            \ == 'QuotaReserved' && c.status == 'True'))"
        - message: "maximumExecutionTimeSeconds cannot change while the workload is\
            \ admitted; deactivate it first"
          rule: "(has(oldSelf.spec.maximumExecutionTimeSeconds) ? oldSelf.spec.maximumExecutionTimeSeconds\
            \ : 0) == (has(self.spec.maximumExecutionTimeSeconds) ? self.spec.maximumExecutionTimeSeconds\
            \ : 0) || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,\
            \ c.type == 'Admitted' && c.status == 'True')) || !(has(self.status) &&\
            \ has(self.status.conditions) && self.status.conditions.exists(c, c.type\
            \ == 'Admitted' && c.status == 'True'))"
    selectableFields:
    - jsonPath: ".status.admission.clusterQueue"
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: ".spec.queueName"
      name: "Queue"
      priority: 0
      type: "string"
    - jsonPath: ".status.admission.clusterQueue"
      name: "Reserved in"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type=='Admitted')].status"
      name: "Admitted"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type=='Finished')].status"
      name: "Finished"
      priority: 0
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    deprecated: true
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "A job as the queues see it: its pods, its priority and its admission."
        properties:
          spec:
            description: "The settings of this Workload."
            properties:
              active:
                default: true
                description: "Set to false to stop the workload and keep it out of\
                  \ the queue."
                type: "boolean"
              maximumExecutionTimeSeconds:
                description: "The workload is deactivated once it has been admitted\
                  \ this long, over all attempts."
                format: "int32"
                minimum: 1.0
                type: "integer"
              podSets:
                description: "The groups of identical pods that must start together."
                items:
                  properties:
                    count:
                      default: 1
                      description: "How many pods the set has."
                      format: "int32"
                      minimum: 0.0
                      type: "integer"
                    minCount:
                      description: "The fewest pods the job can run with, if it accepts\
                        \ partial admission."
                      format: "int32"
                      minimum: 1.0
                      type: "integer"
                    name:
                      default: "main"
                      description: "Tells this pod set from the workload's others."
                      maxLength: 63
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: "string"
                    template:
                      description: "The pod template, as the job has it."
                      type: "object"
                      x-kubernetes-map-type: "atomic"
                      x-kubernetes-preserve-unknown-fields: true
                    topologyRequest:
                      description: "How close together the pods must run."
                      properties:
                        podIndexLabel:
                          description: "The pod label that holds each pod's rank."
                          maxLength: 317
                          type: "string"
                        podSetGroupName:
                          description: "Pod sets with the same group name get the\
                            \ same flavor and domain."
                          maxLength: 256
                          type: "string"
                        podSetSliceRequiredTopology:
                          description: "The node label of the level at which each\
                            \ slice of pods must share one domain."
                          maxLength: 63
                          type: "string"
                        podSetSliceSize:
                          description: "How many pods make a slice."
                          format: "int32"
                          type: "integer"
                        preferred:
                          description: "The node label of the level at which the pods\
                            \ should share one domain; wider levels are tried next."
                          maxLength: 63
                          type: "string"
                        required:
                          description: "The node label of the level at which all pods\
                            \ must share one domain."
                          maxLength: 63
                          type: "string"
                        subGroupCount:
                          description: "How many subgroups the pod set has."
                          format: "int32"
                          type: "integer"
                        subGroupIndexLabel:
                          description: "The pod label that holds the number of a pod's\
                            \ subgroup, such as a JobSet's child Job."
                          maxLength: 317
                          type: "string"
                        unconstrained:
                          description: "True if the pods may go wherever there is\
                            \ room."
                          type: "boolean"
                      type: "object"
                  required:
                  - "count"
                  - "template"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "minCount is above count; lower it"
                    rule: "has(self.minCount) ? self.minCount <= self.count : true"
                maxItems: 18
                minItems: 1
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              priority:
                description: "Higher goes first. Taken from the priority class when\
                  \ there is one."
                format: "int32"
                type: "integer"
              priorityClassName:
                description: "The class that priority was taken from."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
              priorityClassSource:
                default: ""
                description: "The kind of class that priorityClassName names. Without\
                  \ it the name is not stored."
                enum:
                - ""
                - "kueue.x-k8s.io/workloadpriorityclass"
                - "scheduling.k8s.io/priorityclass"
                type: "string"
              queueName:
                description: "The LocalQueue, in the same namespace, that the workload\
                  \ waits in. Fixed while it holds quota."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
            required:
            - "podSets"
            type: "object"
            x-kubernetes-validations:
            - message: "priorityClassName needs priority; set it to the value of the\
                \ class"
              rule: "has(self.priorityClassName) ? has(self.priority) : true"
          status:
            description: "The last observed state of this Workload."
            properties:
              accumulatedPastExexcutionTimeSeconds:
                description: "Seconds spent admitted in earlier attempts."
                format: "int32"
                type: "integer"
              admission:
                description: "The quota that the workload holds. Absent while it waits."
                properties:
                  clusterQueue:
                    description: "The ClusterQueue whose quota is held."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  podSetAssignments:
                    description: "What each pod set was given."
                    items:
                      properties:
                        count:
                          description: "How many pods were admitted."
                          format: "int32"
                          minimum: 0.0
                          type: "integer"
                        delayedTopologyRequest:
                          description: "Pending while the topology assignment is put\
                            \ off until later, Ready once it is made."
                          enum:
                          - "Pending"
                          - "Ready"
                          maxLength: 7
                          type: "string"
                        flavors:
                          additionalProperties:
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          description: "The ResourceFlavor given for each resource."
                          type: "object"
                        name:
                          default: "main"
                          description: "The pod set."
                          maxLength: 63
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                          type: "string"
                        resourceUsage:
                          additionalProperties:
                            anyOf:
                            - type: "integer"
                            - type: "string"
                            pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                              +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                            x-kubernetes-int-or-string: true
                          description: "The quota that all pods of the set hold together."
                          type: "object"
                        topologyAssignment:
                          description: "The topology domains that the pods go to."
                          properties:
                            domains:
                              description: "The domains that get pods."
                              items:
                                properties:
                                  count:
                                    description: "How many pods go there."
                                    format: "int32"
                                    minimum: 1.0
                                    type: "integer"
                                  values:
                                    description: "The domain's label value at each\
                                      \ level."
                                    items:
                                      type: "string"
                                    maxItems: 16
                                    minItems: 1
                                    type: "array"
                                    x-kubernetes-list-type: "atomic"
                                required:
                                - "count"
                                - "values"
                                type: "object"
                              type: "array"
                              x-kubernetes-list-type: "atomic"
                            levels:
                              description: "The node labels that identify a domain,\
                                \ widest first."
                              items:
                                maxLength: 317
                                type: "string"
                              maxItems: 16
                              minItems: 1
                              type: "array"
                              x-kubernetes-list-type: "atomic"
                          required:
                          - "domains"
                          - "levels"
                          type: "object"
                      required:
                      - "name"
                      type: "object"
                    maxItems: 18
                    type: "array"
                    x-kubernetes-list-map-keys:
                    - "name"
                    x-kubernetes-list-type: "map"
                required:
                - "clusterQueue"
                - "podSetAssignments"
                type: "object"
                x-kubernetes-map-type: "atomic"
              admissionChecks:
                description: "The answer of each check that the ClusterQueue asks\
                  \ for."
                items:
                  properties:
                    lastTransitionTime:
                      description: "When state last changed."
                      format: "date-time"
                      type: "string"
                    message:
                      description: "Why the check is in this state. May be empty."
                      maxLength: 32768
                      type: "string"
                    name:
                      description: "The AdmissionCheck."
                      maxLength: 316
                      minLength: 1
                      type: "string"
                    podSetUpdates:
                      description: "What the check wants added to the pods before\
                        \ they start."
                      items:
                        properties:
                          annotations:
                            additionalProperties:
                              type: "string"
                            description: "Annotations to add to its pods."
                            type: "object"
                          labels:
                            additionalProperties:
                              type: "string"
                            description: "Labels to add to its pods."
                            type: "object"
                          name:
                            description: "The pod set."
                            maxLength: 63
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                            type: "string"
                          nodeSelector:
                            additionalProperties:
                              type: "string"
                            description: "Entries to add to the node selector of its\
                              \ pods."
                            type: "object"
                          tolerations:
                            description: "Tolerations to add to its pods."
                            items:
                              properties:
                                effect:
                                  description: "The effect to tolerate. Leave it out\
                                    \ to tolerate all."
                                  type: "string"
                                key:
                                  description: "The taint to tolerate. Leave it out,\
                                    \ with operator Exists, to tolerate all."
                                  type: "string"
                                operator:
                                  description: "Equal, the default, compares the value.\
                                    \ Exists accepts any."
                                  type: "string"
                                tolerationSeconds:
                                  description: "How long a pod may stay after a NoExecute\
                                    \ taint appears. For ever if absent."
                                  format: "int64"
                                  type: "integer"
                                value:
                                  description: "The value that the taint must have,\
                                    \ for operator Equal."
                                  type: "string"
                              type: "object"
                              x-kubernetes-validations:
                              - message: "a toleration without a key matches every\
                                  \ taint; add a key, or set operator to Exists"
                                rule: "has(self.key) || (has(self.operator) && self.operator\
                                  \ == 'Exists')"
                              - message: "tolerationSeconds only applies to eviction;\
                                  \ remove it, or set effect to NoExecute"
                                rule: "!has(self.tolerationSeconds) || (has(self.effect)\
                                  \ && self.effect == 'NoExecute')"
                              - message: "unknown operator; use Equal or Exists"
                                rule: "!has(self.operator) || self.operator in ['Equal',\
                                  \ 'Exists']"
                              - message: "operator Exists compares no value; remove\
                                  \ the value, or use Equal"
                                rule: "!has(self.operator) || self.operator != 'Exists'\
                                  \ || !has(self.value)"
                              - message: "unknown effect; use NoSchedule, PreferNoSchedule\
                                  \ or NoExecute"
                                rule: "!has(self.effect) || self.effect in ['NoSchedule',\
                                  \ 'PreferNoSchedule', 'NoExecute']"
                            maxItems: 8
                            type: "array"
                            x-kubernetes-list-type: "atomic"
                        required:
                        - "name"
                        type: "object"
                      maxItems: 18
                      type: "array"
                      x-kubernetes-list-type: "atomic"
                    requeueAfterSeconds:
                      description: "After Retry, how long to wait before the workload\
                        \ is queued again."
                      format: "int32"
                      minimum: 0.0
                      type: "integer"
                    retryCount:
                      description: "How often the check has answered Retry."
                      format: "int32"
                      minimum: 0.0
                      type: "integer"
                    state:
                      description: "Ready lets the workload start, Retry sends it\
                        \ back to the queue, Rejected deactivates it."
                      enum:
                      - "Pending"
                      - "Ready"
                      - "Rejected"
                      - "Retry"
                      type: "string"
                  required:
                  - "lastTransitionTime"
                  - "message"
                  - "name"
                  - "state"
                  type: "object"
                maxItems: 8
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              clusterName:
                description: "The worker cluster that runs the workload."
                maxLength: 256
                type: "string"
              conditions:
                description: "Where the workload stands: QuotaReserved, Admitted,\
                  \ PodsReady, Evicted, Requeued, Finished and others."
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
              nominatedClusterNames:
                description: "The worker clusters under consideration. Empty once\
                  \ clusterName is set."
                items:
                  maxLength: 256
                  type: "string"
                maxItems: 20
                type: "array"
                x-kubernetes-list-type: "atomic"
              reclaimablePods:
                description: "Pods that are done, so that their quota can go back\
                  \ early."
                items:
                  properties:
                    count:
                      description: "How many of its pods need no quota any more."
                      format: "int32"
                      minimum: 0.0
                      type: "integer"
                    name:
                      description: "The pod set."
                      maxLength: 63
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: "string"
                  required:
                  - "count"
                  - "name"
                  type: "object"
                maxItems: 18
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              requeueState:
                description: "The back-off after an eviction."
                properties:
                  count:
                    description: "How often the workload has been put back in the\
                      \ queue."
                    format: "int32"
                    minimum: 0.0
                    type: "integer"
                  requeueAt:
                    description: "The workload is not considered before this time."
                    format: "date-time"
                    type: "string"
                type: "object"
              resourceRequests:
                description: "What a waiting workload asks for, by pod set."
                items:
                  properties:
                    name:
                      description: "The pod set."
                      maxLength: 63
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: "string"
                    resources:
                      additionalProperties:
                        anyOf:
                        - type: "integer"
                        - type: "string"
                        pattern: "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\\
                          +|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$"
                        x-kubernetes-int-or-string: true
                      description: "What all its pods ask for together."
                      type: "object"
                  required:
                  - "name"
                  type: "object"
                maxItems: 18
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              schedulingStats:
                description: "Counts of what has happened to the workload."
                properties:
                  evictions:
                    description: "How often the workload was evicted, by cause."
                    items:
                      properties:
                        count:
                          description: "How many evictions had this reason and cause."
                          format: "int32"
                          minimum: 0.0
                          type: "integer"
                        reason:
                          description: "The reason that the Evicted condition gave."
                          maxLength: 316
                          type: "string"
                        underlyingCause:
                          description: "A finer cause, or the empty string."
                          maxLength: 316
                          type: "string"
                      required:
                      - "count"
                      - "reason"
                      - "underlyingCause"
                      type: "object"
                    maxItems: 256
                    type: "array"
                    x-kubernetes-list-map-keys:
                    - "reason"
                    - "underlyingCause"
                    x-kubernetes-list-type: "map"
                type: "object"
              unhealthyNodes:
                description: "Failed nodes that the topology assignment still names."
                items:
                  properties:
                    name:
                      description: "The node."
                      maxLength: 63
                      type: "string"
                  required:
                  - "name"
                  type: "object"
                maxItems: 8
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
            type: "object"
            x-kubernetes-validations:
            - message: "clusterName cannot go from one cluster to another; clear it\
                \ first"
              rule: "!has(oldSelf.clusterName) || !has(self.clusterName) || oldSelf.clusterName\
                \ == self.clusterName"
            - message: "clusterName and nominatedClusterNames cannot both be set;\
                \ clear one"
              rule: "!has(self.clusterName) || !has(self.nominatedClusterNames) ||\
                \ size(self.nominatedClusterNames) == 0"
        type: "object"
        x-kubernetes-validations:
        - message: "a workload that holds quota needs one podSetAssignment for each\
            \ pod set"
          rule: "!has(self.status) || !has(self.status.admission) || size(self.spec.podSets)\
            \ == size(self.status.admission.podSetAssignments) || !(has(self.status)\
            \ && has(self.status.conditions) && self.status.conditions.exists(c, c.type\
            \ == 'QuotaReserved' && c.status == 'True'))"
        - message: "priorityClassSource cannot change while the workload holds quota;\
            \ deactivate it first"
          rule: "(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,\
            \ c.type == 'QuotaReserved' && c.status == 'True')) && has(oldSelf.spec.priorityClassSource)\
            \ && has(self.spec.priorityClassSource) ? oldSelf.spec.priorityClassSource\
            \ == self.spec.priorityClassSource : true"
        - message: "a PriorityClass cannot be swapped while the workload holds quota;\
            \ deactivate it first"
          rule: "(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,\
            \ c.type == 'QuotaReserved' && c.status == 'True')) && has(oldSelf.spec.priorityClassSource)\
            \ && has(self.spec.priorityClassSource) && self.spec.priorityClassSource\
            \ != 'kueue.x-k8s.io/workloadpriorityclass' && has(oldSelf.spec.priorityClassName)\
            \ && has(self.spec.priorityClassName) ? oldSelf.spec.priorityClassName\
            \ == self.spec.priorityClassName : true"
        - message: "queueName cannot change while the workload holds quota; deactivate\
            \ it first"
          rule: "(has(oldSelf.spec.queueName) == has(self.spec.queueName) && (!has(oldSelf.spec.queueName)\
            \ || oldSelf.spec.queueName == self.spec.queueName)) || !(has(oldSelf.status)\
            \ && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,\
            \ c.type == 'QuotaReserved' && c.status == 'True')) || !(has(self.status)\
            \ && has(self.status.conditions) && self.status.conditions.exists(c, c.type\
            \ == 'QuotaReserved' && c.status == 'True'))"
        - message: "maximumExecutionTimeSeconds cannot change while the workload is\
            \ admitted; deactivate it first"
          rule: "(has(oldSelf.spec.maximumExecutionTimeSeconds) ? oldSelf.spec.maximumExecutionTimeSeconds\
            \ : 0) == (has(self.spec.maximumExecutionTimeSeconds) ? self.spec.maximumExecutionTimeSeconds\
            \ : 0) || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,\
            \ c.type == 'Admitted' && c.status == 'True')) || !(has(self.status) &&\
            \ has(self.status.conditions) && self.status.conditions.exists(c, c.type\
            \ == 'Admitted' && c.status == 'True'))"
    served: true
    storage: false
    subresources:
      status: {}
