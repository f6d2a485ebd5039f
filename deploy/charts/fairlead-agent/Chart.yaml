apiVersion: v2
name: fairlead-agent
description: Reports a worker cluster's capacity to its Fairlead hub, and runs the jobs sent from there.
type: application
version: 0.1.0-SNAPSHOT
appVersion: 0.1.0-SNAPSHOT
kubeVersion: ">=1.30.0-0"
keywords: [batch, gpu, kueue, multi-cluster]
