{{/* A Service's name must begin with a letter and hold no dot; a release's need not. */}}
{{- define "connectflow.fullname" -}}
{{- $name := .Release.Name | replace "." "-" }}
{{- if not (hasPrefix "connectflow" $name) }}
{{- $name = printf "connectflow-%s" $name }}
{{- end }}
{{- if gt (len $name) 63 }}
{{- $name = printf "%s-%s" (trunc 54 $name) (sha256sum $name | trunc 8) }}
{{- end }}
{{- .Values.fullnameOverride | default $name }}
{{- end }}

{{/* For objects outside the release's namespace, where release names are not unique. */}}
{{- define "connectflow.globalName" -}}
{{ include "connectflow.fullname" . }}.{{ .Release.Namespace }}
{{- end }}

{{- define "connectflow.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "connectflow.fullname" .) }}
{{- end }}

{{- define "connectflow.selectorLabels" -}}
app.kubernetes.io/name: connectflow
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "connectflow.labels" -}}
{{ include "connectflow.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* Name, namespace and labels of an object in the release's namespace. Labels come last. */}}
{{- define "connectflow.metadata" -}}
name: {{ include "connectflow.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "connectflow.labels" . | nindent 2 }}
{{- end }}

{{/* The watched namespaces, as JSON; none if all are watched. */}}
{{- define "connectflow.namespaces" -}}
{{- if not .Values.watch.allNamespaces }}
{{- .Values.watch.namespaces | default (list .Release.Namespace) | toJson }}
{{- else if .Values.watch.namespaces }}
{{- fail "set watch.namespaces or watch.allNamespaces, not both" }}
{{- else }}
{{- list | toJson }}
{{- end }}
{{- end }}

{{/* The resources of the controller's kinds, as JSON, each followed by .suffix. */}}
{{- define "connectflow.resources" -}}
{{- $resources := list }}
{{- range $path, $_ := .files.Glob "kinds/*.yaml" }}
{{- range $.files.Get $path | fromYamlArray }}
{{- $resources = append $resources (print . $.suffix) }}
{{- end }}
{{- end }}
{{- toJson $resources }}
{{- end }}

{{- define "connectflow.instance" -}}
{{ required "set instance to the ARN of the Connect instance: --set instance=arn:aws:connect:REGION:ACCOUNT:instance/ID" .Values.instance }}
{{- end }}
