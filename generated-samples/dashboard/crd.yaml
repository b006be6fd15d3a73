apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: manors.farm.example.com
spec:
  group: farm.example.com
  scope: Namespaced
  names: { kind: Manor, plural: manors, singular: manor, shortNames: [mn] }
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: { specReplicasPath: .spec.size, statusReplicasPath: .status.replicas }
      additionalPrinterColumns:
        - { name: Status, type: string, jsonPath: .status.phase }
        - { name: Size, type: integer, jsonPath: .spec.size }
        - { name: Ready, type: integer, jsonPath: .status.replicas }
        - { name: Image, type: string, jsonPath: .spec.image }
        - { name: Expose, type: string, jsonPath: .spec.expose }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: A web application.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [image]
              properties:
                image: { type: string, pattern: '^\S+$', description: The container image to run. }
                size: { type: integer, minimum: 0, maximum: 50, default: 1, description: How many replicas. }
                expose: { type: string, enum: [ClusterIP, NodePort], default: ClusterIP }
            status:
              type: object
              properties:
                phase: { type: string, enum: [Running, Scaling, Stopped] }
                replicas: { type: integer, description: How many replicas are ready. }
