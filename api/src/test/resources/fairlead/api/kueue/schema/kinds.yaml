# The kinds that deploy/crds defines. "spec" and "status" name records below the package fairlead.api. A kind is
# cluster-scoped and in Kueue's group unless it says otherwise, and a column is a string of priority 0.
# "schema" is merged into the root of the schema. A dollar sign with braces names a rule in WorkloadValidation.
AdmissionCheck:
  description: A condition besides quota that a workload must meet before it starts.
  names: {plural: admissionchecks, shortNames: [ac]}
  spec: kueue.AdmissionCheckSpec
  status: kueue.AdmissionCheckStatus

ClusterQueue:
  description: A pool of quota, and the rules by which workloads get it.
  names: {plural: clusterqueues, shortNames: [cq]}
  spec: kueue.ClusterQueueSpec
  status: kueue.ClusterQueueStatus
  columns:
  - {name: Cohort, jsonPath: .spec.cohortName}
  - {name: Strategy, jsonPath: .spec.queueingStrategy, priority: 1}
  - {name: Pending Workloads, jsonPath: .status.pendingWorkloads, type: integer}
  - {name: Admitted Workloads, jsonPath: .status.admittedWorkloads, type: integer, priority: 1}

Cohort:
  description: A group of ClusterQueues and other Cohorts that lend each other unused quota.
  names: {plural: cohorts, shortNames: [co]}
  spec: kueue.CohortSpec
  status: kueue.CohortStatus

LocalQueue:
  description: A namespace's way into a ClusterQueue. Jobs name it in their queue label.
  names: {plural: localqueues, shortNames: [queue, queues, lq]}
  scope: Namespaced
  spec: kueue.LocalQueueSpec
  status: kueue.LocalQueueStatus
  columns:
  - {name: ClusterQueue, jsonPath: .spec.clusterQueue}
  - {name: Pending Workloads, jsonPath: .status.pendingWorkloads, type: integer}
  - {name: Admitted Workloads, jsonPath: .status.admittedWorkloads, type: integer}

MultiKueueCluster:
  description: A worker cluster, and how the hub reaches it.
  names: {plural: multikueueclusters, shortNames: [mkc]}
  spec: kueue.MultiKueueClusterSpec
  status: kueue.MultiKueueClusterStatus
  columns:
  - {name: Connected, jsonPath: ".status.conditions[?(@.type=='Active')].status"}
  - {name: Age, jsonPath: .metadata.creationTimestamp, type: date}

MultiKueueConfig:
  description: The worker clusters that an AdmissionCheck may send workloads to.
  names: {plural: multikueueconfigs, shortNames: [mkconf]}
  spec: kueue.MultiKueueConfigSpec

ResourceFlavor:
  description: A kind of node, such as a GPU model, that has quota of its own.
  names: {plural: resourceflavors, shortNames: [flavor, flavors, rf]}
  spec: kueue.ResourceFlavorSpec

Topology:
  description: The node labels that describe how a data centre is laid out.
  names: {plural: topologies, shortNames: [topo]}
  spec: kueue.TopologySpec

Workload:
  description: "A job as the queues see it: its pods, its priority and its admission."
  names: {plural: workloads, shortNames: [kwl, kueueworkload, kueueworkloads]}
  scope: Namespaced
  spec: kueue.workload.WorkloadSpec
  status: kueue.workload.WorkloadStatus
  selectableFields: [{jsonPath: .status.admission.clusterQueue}]
  columns:
  - {name: Queue, jsonPath: .spec.queueName}
  - {name: Reserved in, jsonPath: .status.admission.clusterQueue}
  - {name: Admitted, jsonPath: ".status.conditions[?(@.type=='Admitted')].status"}
  - {name: Finished, jsonPath: ".status.conditions[?(@.type=='Finished')].status"}
  - {name: Age, jsonPath: .metadata.creationTimestamp, type: date}
  schema:
    x-kubernetes-validations:
    - rule: "${EVERY_POD_SET_IS_ASSIGNED}"
      message: a workload that holds quota needs one podSetAssignment for each pod set
    - rule: "${CLASS_STAYS_SET_OR_UNSET}"
      message: priorityClassRef cannot be added or removed while the workload holds quota; deactivate it first
    - rule: "${CLASS_KIND_IS_FIXED}"
      message: priorityClassRef cannot change group or kind while the workload holds quota; deactivate it first
    - rule: "${POD_CLASS_IS_FIXED}"
      message: a PriorityClass cannot be swapped while the workload holds quota; deactivate it first
    - rule: "${QUEUE_IS_FIXED}"
      message: queueName cannot change while the workload holds quota; deactivate it first
    - rule: "${TIME_LIMIT_IS_FIXED}"
      message: maximumExecutionTimeSeconds cannot change while the workload is admitted; deactivate it first

WorkloadPriorityClass:
  description: A named priority for queueing and preemption that leaves the pods' own priority alone.
  names: {plural: workloadpriorityclasses, shortNames: [wpc]}
  columns:
  - {name: Value, jsonPath: .value, type: integer}
  schema:
    required: [value]
    properties:
      value:
        description: The priority of workloads created with this class. Higher goes first.
        type: integer
        format: int32
      description: {description: Tells users when to choose this class., type: string, maxLength: 2048}

WorkerCluster:
  description: "A cluster that Fairlead runs jobs on: its link to the hub and its free room."
  group: fairlead.dev
  version: v1alpha1
  names: {plural: workerclusters, shortNames: [wc]}
  spec: worker.WorkerClusterSpec
  status: worker.WorkerClusterStatus
  columns:
  - {name: Link, jsonPath: .status.link}
  - {name: Ready, jsonPath: ".status.conditions[?(@.type=='Ready')].status"}
  - {name: Nodes, jsonPath: .status.nodes, type: integer}
  - {name: Free CPU, jsonPath: .status.free.cpu}
  - {name: Free Memory, jsonPath: .status.free.memory}
  - {name: Free GPUs, jsonPath: .status.freeGpus, type: integer}
  - {name: Age, jsonPath: .metadata.creationTimestamp, type: date}
  - {name: Version, jsonPath: .status.kubernetesVersion, priority: 1}
  - {name: Cordoned, jsonPath: .spec.cordon, type: boolean, priority: 1}
  - {name: Cost, jsonPath: .spec.cost, type: integer, priority: 1}
  - {name: Message, jsonPath: ".status.conditions[?(@.type=='Ready')].message", priority: 1}
  schema:
    properties:
      # The default makes the API server fill in an absent spec, so that its printer columns are never blank.
      spec: {default: {cordon: false, cost: 0, givenUp: false}}
