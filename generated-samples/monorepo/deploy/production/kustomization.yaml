resources:
  - ../base
patches:
  - path: doors.yaml
    target: { kind: CustomResourceDefinition, name: sheds.yard.example.com }
