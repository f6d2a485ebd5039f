apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairlead-agent
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "fairlead.labels" . | nindent 4 }}
spec:
  replicas: 1
  strategy:
    # A cluster has one session, so a new agent cannot become ready beside the old one.
    type: Recreate
  selector:
    matchLabels: {{- include "fairlead.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- toYaml (merge (include "fairlead.labels" . | fromYaml) .Values.podLabels) | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: fairlead-agent
      {{- include "fairlead.pod" . | nindent 6 }}
      containers:
        - name: agent
          {{- include "fairlead.container" . | nindent 10 }}
          args:
            - --lease-duration={{ .Values.leaseDuration }}
            {{- if ne .Values.logFormat "text" }}
            - --log-format={{ .Values.logFormat }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- if or .Values.javaOptions .Values.extraEnv }}
          env:
            {{- with .Values.javaOptions }}
            # Unlike JAVA_TOOL_OPTIONS, this wins over the image's own flags.
            - {name: _JAVA_OPTIONS, value: {{ quote . }}}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8081}
          {{- include "fairlead.probes" . | nindent 10 }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
