# Generated from the model in api/. Change that, then run `make generate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "admissionchecks.kueue.x-k8s.io"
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
    kind: "AdmissionCheck"
    plural: "admissionchecks"
    shortNames:
    - "ac"
    singular: "admissioncheck"
  scope: "Cluster"
  versions:
  - name: "v1beta2"
    schema:
      openAPIV3Schema:
        description: "A condition besides quota that a workload must meet before it\
          \ starts."
        properties:
          spec:
            description: "The settings of this AdmissionCheck."
            properties:
              controllerName:
                description: "The controller that answers this check. kueue.x-k8s.io/multikueue\
                  \ sends workloads to worker clusters."
                maxLength: 253
                minLength: 1
                type: "string"
                x-kubernetes-validations:
                - message: "cannot be changed; delete the object and create it again"
                  rule: "self == oldSelf"
              parameters:
                description: "The object that configures the check, such as a MultiKueueConfig."
                properties:
                  apiGroup:
                    description: "The API group of the object."
                    maxLength: 253
                    minLength: 1
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  kind:
                    description: "The kind of the object."
                    maxLength: 63
                    minLength: 1
                    pattern: "^(?i)[a-z]([-a-z0-9]*[a-z0-9])?$"
                    type: "string"
                  name:
                    description: "The name of the object."
                    maxLength: 63
                    minLength: 1
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                    type: "string"
                required:
                - "apiGroup"
                - "kind"
                - "name"
                type: "object"
            required:
            - "controllerName"
            type: "object"
          status:
            description: "The last observed state of this AdmissionCheck."
            properties:
              conditions:
                description: "Active tells whether the check can be answered, and\
                  \ if not, why."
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
  - deprecated: true
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "A condition besides quota that a workload must meet before it\
          \ starts."
        properties:
          spec:
            description: "The settings of this AdmissionCheck."
            properties:
              controllerName:
                description: "The controller that answers this check. kueue.x-k8s.io/multikueue\
                  \ sends workloads to worker clusters."
                maxLength: 253
                minLength: 1
                type: "string"
                x-kubernetes-validations:
                - message: "cannot be changed; delete the object and create it again"
                  rule: "self == oldSelf"
              parameters:
                description: "The object that configures the check, such as a MultiKueueConfig."
                properties:
                  apiGroup:
                    description: "The API group of the object."
                    maxLength: 253
                    minLength: 1
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  kind:
                    description: "The kind of the object."
                    maxLength: 63
                    minLength: 1
                    pattern: "^(?i)[a-z]([-a-z0-9]*[a-z0-9])?$"
                    type: "string"
                  name:
                    description: "The name of the object."
                    maxLength: 63
                    minLength: 1
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                    type: "string"
                required:
                - "apiGroup"
                - "kind"
                - "name"
                type: "object"
              retryDelayMinutes:
                default: 15
                description: "Has no effect. Accepted but not stored, as v1beta2 has\
                  \ no such field."
                format: "int64"
                type: "integer"
            required:
            - "controllerName"
            type: "object"
          status:
            description: "The last observed state of this AdmissionCheck."
            properties:
              conditions:
                description: "Active tells whether the check can be answered, and\
                  \ if not, why."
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
