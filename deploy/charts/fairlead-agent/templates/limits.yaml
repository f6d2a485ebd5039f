{{- $limits := dict }}
{{- range $key, $items := .Values.limits }}
{{- if kindIs "slice" $items }}
{{- $_ := set $limits $key (join ", " $items) }}
{{- end }}
{{- end }}
{{- with $limits }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: fairlead-limits
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "fairlead.labels" $ | nindent 4 }}
data: {{- toYaml . | nindent 2 }}
{{- end }}
