# The keys of Kueue's Configuration and their types: those of both versions, then what each adds.
# A list holds the shape of its items, and "*" stands for any key.
common:
  apiVersion: string
  kind: string
  namespace: string
  manageJobsWithoutQueueName: boolean
  managedJobsNamespaceSelector: &selector
    matchLabels: {"*": string}
    matchExpressions: [{key: string, operator: string, values: [string]}]
  webhook: {port: integer, host: string, certDir: string}
  leaderElection:
    leaderElect: boolean
    leaseDuration: duration
    renewDeadline: duration
    retryPeriod: duration
    resourceLock: string
    resourceName: string
    resourceNamespace: string
  metrics:
    bindAddress: string
    enableClusterQueueResources: boolean
    customLabels: [{name: string, sourceLabelKey: string, sourceAnnotationKey: string}]
    localQueueMetrics: {enable: boolean, localQueueSelector: *selector}
  health: {healthProbeBindAddress: string, readinessEndpointName: string, livenessEndpointName: string}
  pprofBindAddress: string
  controller: {groupKindConcurrency: {"*": integer}, cacheSyncTimeout: integer}
  tls: {minVersion: string, cipherSuites: [string], curvePreferences: [integer]}
  internalCertManagement: {enable: boolean, webhookServiceName: string, webhookSecretName: string}
  waitForPodsReady:
    timeout: duration
    recoveryTimeout: duration
    blockAdmission: boolean
    requeuingStrategy:
      {timestamp: string, backoffLimitCount: integer, backoffBaseSeconds: integer, backoffMaxSeconds: integer}
  clientConnection: {qps: number, burst: integer}
  integrations: {frameworks: [string], externalFrameworks: [string], labelKeysToCopy: [string]}
  multiKueue:
    gcInterval: duration
    origin: string
    workerLostTimeout: duration
    dispatcherName: string
    externalFrameworks: [{name: string}]
  fairSharing: {preemptionStrategies: [string]}
  admissionFairSharing: {usageHalfLifeTime: duration, usageSamplingInterval: duration, resourceWeights: {"*": number}}
  resources:
    excludeResourcePrefixes: [string]
    transformations: [{input: string, strategy: string, multiplyBy: string, outputs: {"*": quantity}}]
    deviceClassMappings: [{name: string, deviceClassNames: [string]}]
  featureGates: {"*": boolean}
  objectRetentionPolicies:
    workloads: {afterFinished: duration, afterDeactivatedByKueue: duration}

versions:
  config.kueue.x-k8s.io/v1beta2:
    metrics:
      customLabels: [{sourceKind: string, trackedValues: [string]}]
    multiKueue:
      incrementalDispatcherConfig: {stepSize: integer}
      clusterProfile:
        accessProviders: &providers
        - name: string
          execConfig:
            apiVersion: string
            command: string
            args: [string]
            env: [{name: string, value: string}]
            installHint: string
            interactiveMode: string
            provideClusterInfo: boolean
        credentialsProviders: *providers
    resources:
      quotaCheckStrategy: string
      deviceClassMappings:
      - sources:
        - counter: &source {name: string, driver: string, deviceSelector: {cel: {expression: string}}}
          capacity: *source
    visibilityServer: {bindAddress: string, bindPort: integer}

  config.kueue.x-k8s.io/v1beta1:
    waitForPodsReady: {enable: boolean}
    fairSharing: {enable: boolean}
    integrations:
      podOptions: {namespaceSelector: *selector, podSelector: *selector}
    queueVisibility: {clusterQueues: {maxCount: integer}, updateIntervalSeconds: integer}
