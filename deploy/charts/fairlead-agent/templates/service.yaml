{{- if .Values.serviceMonitor.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: fairlead-agent
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "fairlead.labels" . | nindent 4 }}
spec:
  clusterIP: None
  # An agent that has lost its hub is not ready, and is the one to look at.
  publishNotReadyAddresses: true
  selector: {{- include "fairlead.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8081, targetPort: metrics}
{{- end }}
