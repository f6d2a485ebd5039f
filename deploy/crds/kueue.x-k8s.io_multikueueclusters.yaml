# Generated from the model in api/. Change that, then run `make generate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "multikueueclusters.kueue.x-k8s.io"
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
    kind: "MultiKueueCluster"
    plural: "multikueueclusters"
    shortNames:
    - "mkc"
    singular: "multikueuecluster"
  scope: "Cluster"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".status.conditions[?(@.type=='Active')].status"
      name: "Connected"
      priority: 0
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    name: "v1beta2"
    schema:
      openAPIV3Schema:
        description: "A worker cluster, and how the hub reaches it."
        properties:
          spec:
            description: "The settings of this MultiKueueCluster."
            properties:
              clusterSource:
                description: "Where the address and credentials of the worker come\
                  \ from."
                properties:
                  clusterProfileRef:
                    description: "A ClusterProfile that describes the worker."
                    properties:
                      name:
                        description: "The ClusterProfile, in the manager's namespace."
                        maxLength: 256
                        minLength: 1
                        type: "string"
                    required:
                    - "name"
                    type: "object"
                  kubeConfig:
                    description: "A kubeconfig for the worker."
                    properties:
                      location:
                        description: "The name of a Secret in the manager's namespace,\
                          \ with the key kubeconfig; or a file path."
                        maxLength: 256
                        minLength: 1
                        type: "string"
                      locationType:
                        default: "Secret"
                        description: "Whether location names a Secret or a file."
                        enum:
                        - "Path"
                        - "Secret"
                        type: "string"
                    required:
                    - "location"
                    type: "object"
                type: "object"
                x-kubernetes-validations:
                - message: "set either kubeConfig or clusterProfileRef, and not both"
                  rule: "has(self.kubeConfig) != has(self.clusterProfileRef)"
            required:
            - "clusterSource"
            type: "object"
          status:
            description: "The last observed state of this MultiKueueCluster."
            properties:
              conditions:
                description: "Active tells whether the hub is connected to the worker,\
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
            type: "object"
        type: "object"
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: ".status.conditions[?(@.type=='Active')].status"
      name: "Connected"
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
        description: "A worker cluster, and how the hub reaches it."
        properties:
          spec:
            description: "The settings of this MultiKueueCluster."
            properties:
              clusterProfileRef:
                description: "A ClusterProfile that describes the worker."
                properties:
                  name:
                    description: "The ClusterProfile, in the manager's namespace."
                    maxLength: 256
                    minLength: 1
                    type: "string"
                required:
                - "name"
                type: "object"
              kubeConfig:
                description: "A kubeconfig for the worker. Leave its location empty\
                  \ to use clusterProfileRef."
                properties:
                  location:
                    description: "The name of a Secret in the manager's namespace,\
                      \ with the key kubeconfig; or a file path."
                    type: "string"
                  locationType:
                    default: "Secret"
                    description: "Whether location names a Secret or a file."
                    enum:
                    - "Path"
                    - "Secret"
                    type: "string"
                required:
                - "location"
                - "locationType"
                type: "object"
            required:
            - "kubeConfig"
            type: "object"
          status:
            description: "The last observed state of this MultiKueueCluster."
            properties:
              conditions:
                description: "Active tells whether the hub is connected to the worker,\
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
            type: "object"
        type: "object"
    served: true
    storage: false
    subresources:
      status: {}
