# yaml-language-server: $schema=../dist/config.schema.json
# Every sample. hack/update-codegen writes them, and hack/verify-codegen checks and compiles them.
clientset:
  - name: operator
    inputs: [operator/api/...]
    builtin: [apps/v1, core/v1]
    include: [Manor, Deployment, Service]
    output: operator/gen
  - name: crd
    inputs: [crd/crds]
    output: crd/gen
  - name: dashboard
    inputs: [dashboard/crd.yaml]
    output: dashboard/gen
  - name: typescript
    inputs: [typescript/api/...]
    output: typescript/gen
  - name: go
    inputs: [go/...]
    output: go/gen
  - name: headlamp
    inputs: [crd/crds/farm.yaml]
    output: plugins/headlamp/gen
    typesOnly: true
    importExtension: none
    plugins: [./plugins/headlamp/plugin.ts]
  - name: openshift
    inputs: [crd/crds/farm.yaml]
    output: plugins/openshift/gen
    typesOnly: true
    importExtension: none
    plugins: [./plugins/openshift/plugin.ts]
docs:
  - name: crd
    inputs: [crd/crds]
    output: crd/reference
jsonschema:
  - name: crd
    inputs: [crd/crds]
    output: crd/schemas
crd:
  - name: go
    inputs: [go/...]
    output: go/crds
  - name: operator
    inputs: [operator/api/farm/v1]
    output: operator/config/crd
  - name: operator-v2
    inputs: [operator/api/...]
    output: operator/config/crd-v2
    conversionService: farm-system/manor-operator
webhook:
  - name: operator
    inputs: [operator/src]
    output: operator/config/webhook
    service: farm-system/manor-operator
    configurationName: manor-operator
rbac:
  - name: operator
    inputs: [operator/src]
    output: operator/config/rbac
    roleName: manor-operator
    serviceAccount: farm-system/manor-operator
