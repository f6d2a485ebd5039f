# Generated from the model in api/. Change that, then run `make generate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "workloadpriorityclasses.kueue.x-k8s.io"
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
    kind: "WorkloadPriorityClass"
    plural: "workloadpriorityclasses"
    shortNames:
    - "wpc"
    singular: "workloadpriorityclass"
  scope: "Cluster"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".value"
      name: "Value"
      priority: 0
      type: "integer"
    name: "v1beta2"
    schema:
      openAPIV3Schema:
        description: "A named priority for queueing and preemption that leaves the\
          \ pods' own priority alone."
        properties:
          description:
            description: "Tells users when to choose this class."
            maxLength: 2048
            type: "string"
          value:
            description: "The priority of workloads created with this class. Higher\
              \ goes first."
            format: "int32"
            type: "integer"
        required:
        - "value"
        type: "object"
    served: true
    storage: true
  - additionalPrinterColumns:
    - jsonPath: ".value"
      name: "Value"
      priority: 0
      type: "integer"
    deprecated: true
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "A named priority for queueing and preemption that leaves the\
          \ pods' own priority alone."
        properties:
          description:
            description: "Tells users when to choose this class."
            maxLength: 2048
            type: "string"
          value:
            description: "The priority of workloads created with this class. Higher\
              \ goes first."
            format: "int32"
            type: "integer"
        required:
        - "value"
        type: "object"
    served: true
    storage: false
