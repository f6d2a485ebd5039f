# Generated from the model in api/. Change that, then run `make generate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "multikueueconfigs.kueue.x-k8s.io"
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
    kind: "MultiKueueConfig"
    plural: "multikueueconfigs"
    shortNames:
    - "mkconf"
    singular: "multikueueconfig"
  scope: "Cluster"
  versions:
  - name: "v1beta2"
    schema:
      openAPIV3Schema:
        description: "The worker clusters that an AdmissionCheck may send workloads\
          \ to."
        properties:
          spec:
            description: "The settings of this MultiKueueConfig."
            properties:
              clusters:
                description: "The workers, each the name of a MultiKueueCluster or\
                  \ a WorkerCluster."
                items:
                  maxLength: 256
                  type: "string"
                maxItems: 20
                minItems: 1
                type: "array"
                x-kubernetes-list-type: "atomic"
                x-kubernetes-validations:
                - message: "a cluster is listed twice; list each once"
                  rule: "size(self.filter(i, size(self.filter(j, j == i)) > 1)) ==\
                    \ 0"
              quotaManagement:
                description: "Whether the hub's quota is set by hand (Manual) or derived\
                  \ from the workers (Automated)."
                enum:
                - "Automated"
                - "Manual"
                type: "string"
            required:
            - "clusters"
            type: "object"
        type: "object"
    served: true
    storage: true
  - name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "The worker clusters that an AdmissionCheck may send workloads\
          \ to."
        properties:
          spec:
            description: "The settings of this MultiKueueConfig."
            properties:
              clusters:
                description: "The workers, each the name of a MultiKueueCluster or\
                  \ a WorkerCluster."
                items:
                  type: "string"
                maxItems: 20
                minItems: 1
                type: "array"
                x-kubernetes-list-type: "set"
            required:
            - "clusters"
            type: "object"
        type: "object"
    served: true
    storage: false
