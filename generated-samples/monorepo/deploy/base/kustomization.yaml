resources:
  - shed.yaml
