# Schemas for the library classes that the model uses, by simple name.
# The classes themselves carry neither limits nor descriptions.
JsonNode:
  type: object
  x-kubernetes-preserve-unknown-fields: true

Quantity:
  anyOf:
    - type: integer
    - type: string
  pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$'
  x-kubernetes-int-or-string: true

Condition:
  type: object
  x-kubernetes-map-type: atomic
  required: [lastTransitionTime, message, reason, status, type]
  properties:
    type:
      description: The aspect that the condition is about.
      type: string
      maxLength: 316
      pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$'
    status:
      description: Whether it holds.
      type: string
      enum: ["True", "False", Unknown]
    reason:
      description: Why, in one CamelCase word for programs.
      type: string
      minLength: 1
      maxLength: 1024
      pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'
    message:
      description: Why, in a sentence for people. May be empty.
      type: string
      maxLength: 32768
    lastTransitionTime:
      description: When status last changed.
      type: string
      format: date-time
    observedGeneration:
      description: The metadata.generation that the condition was judged on.
      type: integer
      format: int64
      minimum: 0

LabelSelector:
  type: object
  x-kubernetes-map-type: atomic
  properties:
    matchLabels:
      description: Labels that must all be present with these values.
      type: object
      additionalProperties:
        type: string
    matchExpressions:
      description: Tests on labels that must all pass.
      type: array
      x-kubernetes-list-type: atomic
      items:
        type: object
        required: [key, operator]
        properties:
          key:
            description: The label to test.
            type: string
          operator:
            description: In, NotIn, Exists or DoesNotExist.
            type: string
          values:
            description: The values for In and NotIn. The other operators take none.
            type: array
            x-kubernetes-list-type: atomic
            items:
              type: string

Taint:
  type: object
  required: [effect, key]
  properties:
    key:
      description: The name of the taint.
      type: string
    value:
      description: Its value, if it has one.
      type: string
    effect:
      description: NoSchedule, PreferNoSchedule or NoExecute.
      type: string
    timeAdded:
      description: When the taint was put on.
      type: string
      format: date-time
  x-kubernetes-validations:
    - rule: self.effect in ['NoSchedule', 'PreferNoSchedule', 'NoExecute']
      message: unknown effect; use NoSchedule, PreferNoSchedule or NoExecute

Toleration:
  type: object
  properties:
    key:
      description: The taint to tolerate. Leave it out, with operator Exists, to tolerate all.
      type: string
    operator:
      description: Equal, the default, compares the value. Exists accepts any.
      type: string
    value:
      description: The value that the taint must have, for operator Equal.
      type: string
    effect:
      description: The effect to tolerate. Leave it out to tolerate all.
      type: string
    tolerationSeconds:
      description: How long a pod may stay after a NoExecute taint appears. For ever if absent.
      type: integer
      format: int64
  x-kubernetes-validations:
    - rule: has(self.key) || (has(self.operator) && self.operator == 'Exists')
      message: a toleration without a key matches every taint; add a key, or set operator to Exists
    - rule: "!has(self.tolerationSeconds) || (has(self.effect) && self.effect == 'NoExecute')"
      message: tolerationSeconds only applies to eviction; remove it, or set effect to NoExecute
    - rule: "!has(self.operator) || self.operator in ['Equal', 'Exists']"
      message: unknown operator; use Equal or Exists
    - rule: "!has(self.operator) || self.operator != 'Exists' || !has(self.value)"
      message: operator Exists compares no value; remove the value, or use Equal
    - rule: "!has(self.effect) || self.effect in ['NoSchedule', 'PreferNoSchedule', 'NoExecute']"
      message: unknown effect; use NoSchedule, PreferNoSchedule or NoExecute
