clientset:
  # One client for the APIs that this repository deploys.
  - name: platform
    inputs:
      - helm:
          chart: charts/orchard
          values: { crds: { enabled: true } }
      - deploy/production
    output: gen/platform

  # An SDK for another team's API. kgen's own repository stands in for theirs, so that no network is needed;
  # yours would be like git+https://example.com/farm.git//config/crd?ref=^1.2
  - name: farm
    inputs:
      - git+file:../..//generated-samples/crd/crds
    output: gen/farm-client
    package: "@acme/farm-client"
