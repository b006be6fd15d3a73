{{- if .Values.crds.enabled }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: trees.orchard.example.com
  labels:
    app.kubernetes.io/managed-by: {{ .Release.Service }}
spec:
  group: orchard.example.com
  scope: Namespaced
  names: { kind: Tree, plural: trees }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [fruit]
              properties:
                fruit:
                  type: string
                  enum: {{ toJson .Values.fruits }}
{{- end }}
