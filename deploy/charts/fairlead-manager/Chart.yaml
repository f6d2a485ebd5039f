apiVersion: v2
name: fairlead-manager
description: Queues the jobs of a hub cluster and dispatches each to a worker cluster that can start it.
type: application
version: 0.1.0-SNAPSHOT
appVersion: 0.1.0-SNAPSHOT
# For a Job's managedBy.
kubeVersion: ">=1.32.0-0"
keywords: [batch, gpu, kueue, multi-cluster]
