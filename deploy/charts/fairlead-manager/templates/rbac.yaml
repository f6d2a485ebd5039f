{{- /* files/rbac.yaml is deploy/manager-rbac.yaml, moved into the release's namespace. */}}
{{- $text := .Files.Get "files/rbac.yaml" | replace "namespace: fairlead-system" (printf "namespace: %q" .Release.Namespace) }}
{{- range regexSplit "(?m)^---\\s*$" $text -1 }}
{{- $object := fromYaml . }}
{{- if ne $object.kind "Namespace" }}
---
{{ toYaml (merge $object (dict "metadata" (dict "labels" (include "fairlead.labels" $ | fromYaml)))) }}
{{- end }}
{{- end }}
