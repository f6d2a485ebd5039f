# A chief and two workers that print their place in the cluster.
apiVersion: kubeflow.org/v1
kind: TFJob
metadata:
  name: tf-roles
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: batch
spec:
  tfReplicaSpecs:
    Chief:
      replicas: 1
      restartPolicy: OnFailure
      template: &pod
        spec:
          containers:
            - name: tensorflow
              image: tensorflow/tensorflow:2.19.0
              command:
                - python
                - -c
                - |
                  import tensorflow as tf
                  cluster = tf.distribute.cluster_resolver.TFConfigClusterResolver()
                  print(cluster.task_type, cluster.task_id, cluster.cluster_spec())
              resources:
                requests: {cpu: 500m, memory: 1Gi}
    Worker:
      replicas: 2
      restartPolicy: OnFailure
      template: *pod
