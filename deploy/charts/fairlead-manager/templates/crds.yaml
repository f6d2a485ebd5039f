{{- /* Templates, since Helm never upgrades what is in a chart's crds/. Kept, since a CRD takes its objects with it. */}}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- if ternary $.Values.crds.fairlead $.Values.crds.kueue (eq $crd.spec.group "fairlead.dev") }}
{{- $_ := set $crd.metadata "labels" (include "fairlead.labels" $ | fromYaml) }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false") }}
{{- with $crd.spec.conversion }}
{{- $_ := set .webhook.clientConfig.service "namespace" $.Release.Namespace }}
{{- end }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
