apiVersion: v1
kind: ConfigMap
metadata:
  name: fairlead-manager
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "fairlead.labels" . | nindent 4 }}
data:
  configuration.yaml: |
    {{- $header := dict "apiVersion" "config.kueue.x-k8s.io/v1beta2" "kind" "Configuration" }}
    {{- toYaml (mergeOverwrite $header .Values.configuration) | nindent 4 }}
