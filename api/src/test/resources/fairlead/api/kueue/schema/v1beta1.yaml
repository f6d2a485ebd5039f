# How Kueue's v1beta1 differs from v1beta2. For each kind, "version" is a JSON merge patch of the CRD's version entry,
# and "schema", "spec" and "status" patch its schema. Null removes a field. "renamed" moves a field first.
# "builtIn" names a type in built-in-types.yaml, and a dollar sign with braces names a rule in WorkloadValidation.
shared:
  objectName: &objectName
    type: string
    maxLength: 253
    pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
  list: &list {type: array, x-kubernetes-list-type: atomic}
  levels: &levels {<<: *list, minItems: 1, maxItems: 16, items: {type: string}}
  fairSharing: &fairSharing
    properties:
      weightedShare:
        description: The largest fraction borrowed of any resource, divided by the weight.
      admissionFairSharingStatus:
        description: Past usage, for usage-based admission.
        type: object
        required: [consumedResources, lastUpdate]
        properties:
          consumedResources:
            description: Usage by resource, averaged so that the recent past counts most.
            type: object
            additionalProperties: {builtIn: Quantity}
          lastUpdate: {description: When consumedResources was computed., type: string, format: date-time}

AdmissionCheck:
  spec:
    properties:
      retryDelayMinutes:
        description: Has no effect. Accepted but not stored, as v1beta2 has no such field.
        type: integer
        format: int64
        default: 15

ClusterQueue:
  renamed: {spec.cohortName: spec.cohort}
  spec:
    x-kubernetes-validations:
      - message: a queue outside a cohort has nobody to borrow from; set cohort or remove borrowingLimit
        rule: >-
          !has(self.cohort) && has(self.resourceGroups) ? self.resourceGroups.all(rg,
          rg.flavors.all(f, f.resources.all(r, !has(r.borrowingLimit)))) : true
    properties:
      concurrentAdmissionPolicy: null
      admissionChecks:
        <<: *list
        description: Checks that apply to every flavor. Stored as admissionChecksStrategy, which it replaces.
        items: {type: string, maxLength: 316}
      flavorFungibility:
        properties:
          whenCanBorrow:
            description: >-
              For a flavor that fits by borrowing: MayStopSearch takes it, TryNextFlavor looks further first.
              Borrow means MayStopSearch.
            enum: [Borrow, MayStopSearch, TryNextFlavor]
          whenCanPreempt:
            description: >-
              For a flavor that fits by preempting: MayStopSearch takes it, TryNextFlavor looks further first.
              Preempt means MayStopSearch.
            enum: [MayStopSearch, Preempt, TryNextFlavor]
  status:
    properties:
      fairSharing: *fairSharing
      pendingWorkloadsStatus:
        description: The head of the queue. Accepted but not stored, as v1beta2 has no such field.
        type: object
        required: [lastChangeTime]
        properties:
          lastChangeTime: {description: When the list last changed., type: string, format: date-time}
          clusterQueuePendingWorkload:
            <<: *list
            description: The workloads that are next in line.
            items:
              type: object
              required: [name, namespace]
              properties:
                name: {description: The Workload., type: string}
                namespace: {description: Its namespace., type: string}

Cohort:
  status:
    properties:
      fairSharing: *fairSharing

LocalQueue:
  renamed: {status.flavorsUsage: status.flavorUsage}
  status:
    properties:
      flavors:
        description: The flavors of the ClusterQueue. Accepted but not stored, as v1beta2 has no such field.
        type: array
        maxItems: 64
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [name]
        items:
          type: object
          required: [name]
          properties:
            name: {<<: *objectName, description: The ResourceFlavor.}
            resources:
              description: The resources that it offers.
              type: array
              maxItems: 64
              x-kubernetes-list-type: set
              items: {type: string}
            nodeLabels:
              description: The labels of its nodes.
              type: object
              maxProperties: 8
              x-kubernetes-map-type: atomic
              additionalProperties: {type: string}
            nodeTaints: {<<: *list, description: The taints of its nodes., maxItems: 8, items: {builtIn: Taint}}
            topology:
              description: The layout of its nodes.
              type: object
              required: [levels, name]
              properties:
                name: {<<: *objectName, description: The Topology.}
                levels: {<<: *levels, description: "Its node labels, widest first."}

MultiKueueCluster:
  renamed:
    spec.clusterSource.kubeConfig: spec.kubeConfig
    spec.clusterSource.clusterProfileRef: spec.clusterProfileRef
  spec:
    required: [kubeConfig]
    properties:
      clusterSource: null
      kubeConfig:
        description: A kubeconfig for the worker. Leave its location empty to use clusterProfileRef.
        required: [location, locationType]
        properties:
          location: {minLength: null, maxLength: null}

MultiKueueConfig:
  version: {deprecated: null}
  spec:
    properties:
      quotaManagement: null
      clusters: {x-kubernetes-list-type: set, x-kubernetes-validations: null, items: {maxLength: null}}

Workload:
  version: {selectableFields: null}
  renamed:
    # The misspelling is part of Kueue's API.
    status.accumulatedPastExecutionTimeSeconds: status.accumulatedPastExexcutionTimeSeconds
  schema:
    x-kubernetes-validations:
      - message: a workload that holds quota needs one podSetAssignment for each pod set
        rule: "${EVERY_POD_SET_IS_ASSIGNED}"
      - message: priorityClassSource cannot change while the workload holds quota; deactivate it first
        rule: >-
          ${HELD_QUOTA} && has(oldSelf.spec.priorityClassSource) && has(self.spec.priorityClassSource)
          ? oldSelf.spec.priorityClassSource == self.spec.priorityClassSource : true
      - message: a PriorityClass cannot be swapped while the workload holds quota; deactivate it first
        rule: >-
          ${HELD_QUOTA} && has(oldSelf.spec.priorityClassSource) && has(self.spec.priorityClassSource)
          && self.spec.priorityClassSource != 'kueue.x-k8s.io/workloadpriorityclass'
          && has(oldSelf.spec.priorityClassName) && has(self.spec.priorityClassName)
          ? oldSelf.spec.priorityClassName == self.spec.priorityClassName : true
      - message: queueName cannot change while the workload holds quota; deactivate it first
        rule: "${QUEUE_IS_FIXED}"
      - message: maximumExecutionTimeSeconds cannot change while the workload is admitted; deactivate it first
        rule: "${TIME_LIMIT_IS_FIXED}"
  spec:
    required: [podSets]
    x-kubernetes-validations:
      - message: priorityClassName needs priority; set it to the value of the class
        rule: "has(self.priorityClassName) ? has(self.priority) : true"
    properties:
      preemptionGates: null
      priorityClassRef: null
      priorityClassName: {<<: *objectName, description: The class that priority was taken from.}
      priorityClassSource:
        description: The kind of class that priorityClassName names. Without it the name is not stored.
        type: string
        default: ""
        enum: ["", kueue.x-k8s.io/workloadpriorityclass, scheduling.k8s.io/priorityclass]
      podSets:
        items:
          required: [count, template]
          properties:
            topologyRequest:
              properties: {podsetSliceRequiredTopologyConstraints: null}
  status:
    properties:
      preemptionGates: null
      admission:
        required: [clusterQueue, podSetAssignments]
        properties:
          podSetAssignments:
            items:
              required: [name]
              properties:
                topologyAssignment:
                  required: [domains, levels]
                  x-kubernetes-validations: null
                  properties:
                    slices: null
                    domains:
                      <<: *list
                      description: The domains that get pods.
                      items:
                        type: object
                        required: [count, values]
                        properties:
                          count: {description: How many pods go there., type: integer, format: int32, minimum: 1}
                          values: {<<: *levels, description: The domain's label value at each level.}
