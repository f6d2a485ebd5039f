{{- $host := regexReplaceAll "^[a-z]+://|(:[0-9]+)?/?$" .Values.agentUrl "" }}
{{- if and (or .Values.agentIngress.enabled .Values.agentTlsRoute.enabled) (not (regexMatch "^[^\\[]*[a-z][^\\]]*$" $host)) }}
{{- fail "agentIngress and agentTlsRoute route by host name. Set agentUrl to one, such as wss://fairlead.example.com." }}
{{- end }}
{{- if .Values.agentIngress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: fairlead-manager-agents
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "fairlead.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.agentIngress.annotations | nindent 4 }}
spec:
  {{- with .Values.agentIngress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: fairlead-manager-agents
                port: {name: agents}
{{- end }}
{{- if .Values.agentTlsRoute.enabled }}
{{- if not .Values.agentTlsRoute.parentRefs }}
{{- fail "agentTlsRoute is attached to no Gateway. Name one in agentTlsRoute.parentRefs." }}
{{- end }}
---
apiVersion: {{ .Values.agentTlsRoute.apiVersion }}
kind: TLSRoute
metadata:
  name: fairlead-manager-agents
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "fairlead.labels" . | nindent 4 }}
spec:
  parentRefs: {{- toYaml .Values.agentTlsRoute.parentRefs | nindent 4 }}
  hostnames: [{{ quote $host }}]
  rules:
    - backendRefs:
        - {name: fairlead-manager-agents, port: {{ .Values.agentService.port }}}
{{- end }}
