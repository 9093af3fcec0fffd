apiVersion: v1
kind: Service
metadata:
  {{- include "connectflow.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "connectflow.selectorLabels" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
    {{- if .Values.webhook.enabled }}
    - {name: webhook, port: {{ .Values.webhook.servicePort }}, targetPort: webhook}
    {{- end }}
