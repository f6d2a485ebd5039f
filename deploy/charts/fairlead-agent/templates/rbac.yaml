{{- if ne .Release.Namespace "fairlead-system" }}
{{- fail "The agent and its hub look for their Secret, Lease and limits in fairlead-system. Install with --namespace fairlead-system." }}
{{- end }}
{{- /* These files are deploy/agent-rbac.yaml and deploy/agent-appwrapper-rbac.yaml. */}}
{{- $text := .Files.Get "files/rbac.yaml" }}
{{- if .Values.appWrappers }}
{{- $text = printf "%s---\n%s" $text (.Files.Get "files/appwrapper-rbac.yaml") }}
{{- end }}
{{- range regexSplit "(?m)^---\\s*$" $text -1 }}
{{- $object := fromYaml . }}
{{- if and (ne $object.kind "Namespace") (or $.Values.hubAccount (ne $object.metadata.name "fairlead-hub")) }}
{{- if and $object.subjects (not $.Values.hubAccount) }}
{{- $_ := set $object "subjects" (without $object.subjects (dict "kind" "ServiceAccount" "name" "fairlead-hub" "namespace" "fairlead-system")) }}
{{- end }}
{{- if and $object.rules (not $.Values.podLogs) }}
{{- $_ := set $object "rules" (without $object.rules (dict "apiGroups" (list "") "resources" (list "pods/log") "verbs" (list "get"))) }}
{{- end }}
---
{{ toYaml (merge $object (dict "metadata" (dict "labels" (include "fairlead.labels" $ | fromYaml)))) }}
{{- end }}
{{- end }}
