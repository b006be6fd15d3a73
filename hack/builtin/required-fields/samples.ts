// What a schema cannot say about a valid object. The server's refusals show what is missing here.
import { generateKeyPairSync, sign } from "node:crypto";
import type { JsonObject } from "../../../src/core/json-values.js";
import { certificateRequest, authorityCertificate } from "./certificates.js";

const labels = { a: "a" };
const containers = [{ name: "a", image: "a" }];
const workload = { selector: { matchLabels: labels } };
const condition = { type: "A", status: "True" };
const podKey = generateKeyPairSync("ed25519");
const webhook = { name: "a.example.com", sideEffects: "None", admissionReviewVersions: ["v1"] };
const rule = { operations: ["CREATE"], apiGroups: [""], apiVersions: ["v1"], resources: ["pods"] };
const review = { resourceAttributes: { verb: "get", namespace: "default" } };
const crdVersion = { served: true, schema: { openAPIV3Schema: { type: "object" } } };
const allocated = { request: "a", driver: "a.example.com", pool: "a", device: "a" };
const iscsi = { iqn: "iqn.2030-01.com.example:a" };
const sidecar = { restartPolicy: "Always" };
const extended = { "example.com/a": 1 };
const driver = "a.example.com";

/** Fields by type. `true` stands for a struct's own sample, and `undefined` for no value. */
export const SAMPLES: Readonly<Record<string, JsonObject>> = {
  "admissionregistration.JSONPatch": { expression: "[]" },
  "admissionregistration.MatchCondition": { expression: "true" },
  "admissionregistration.MatchResources": { resourceRules: [rule] },
  "admissionregistration.MutatingAdmissionPolicyBindingSpec": { policyName: "a" },
  "admissionregistration.MutatingAdmissionPolicySpec": {
    matchConstraints: true,
    mutations: true,
    reinvocationPolicy: "Never",
  },
  "admissionregistration.MutatingWebhook": webhook,
  "admissionregistration.Mutation": { patchType: "JSONPatch", jsonPatch: true },
  "admissionregistration.ValidatingAdmissionPolicy": { spec: true },
  "admissionregistration.ValidatingAdmissionPolicyBindingSpec": {
    policyName: "a",
    validationActions: ["Deny"],
  },
  "admissionregistration.ValidatingAdmissionPolicySpec": { matchConstraints: true, validations: true },
  "admissionregistration.ValidatingWebhook": webhook,
  "admissionregistration.Validation": { expression: "true" },
  "admissionregistration.WebhookClientConfig": { service: true },
  "apiextensions.CustomResourceColumnDefinition": { type: "string", jsonPath: ".a" },
  "apiextensions.CustomResourceConversion": { strategy: "None" },
  "apiextensions.CustomResourceDefinitionNames": { plural: "things", kind: "Thing" },
  "apiextensions.CustomResourceDefinitionSpec": {
    group: "example.com",
    scope: "Cluster",
    versions: [{ ...crdVersion, name: "a", storage: true }],
  },
  "apiextensions.CustomResourceDefinitionStatus": { storedVersions: ["a"] },
  "apiextensions.CustomResourceDefinitionVersion": { ...crdVersion, storage: false },
  "apiextensions.JSONSchemaProps": { type: "object" },
  "apiextensions.SelectableField": { jsonPath: ".a" },
  "apiextensions.ValidationRule": { rule: "true" },
  "apiextensions.WebhookConversion": {
    conversionReviewVersions: ["v1"],
    clientConfig: { url: "https://example.com" },
  },
  "apiregistration.APIService": { spec: true },
  "apiregistration.APIServiceCondition": condition,
  "apiregistration.APIServiceSpec": { group: "example.org", version: "v1" },
  "apps.ControllerRevision": { data: { a: "a" } },
  "apps.DaemonSet": { spec: true },
  "apps.DaemonSetSpec": workload,
  "apps.Deployment": { spec: true },
  "apps.DeploymentSpec": workload,
  "apps.ReplicaSet": { spec: true },
  "apps.ReplicaSetSpec": { ...workload, template: true },
  "apps.StatefulSet": { spec: true },
  "apps.StatefulSetSpec": workload,
  "authentication.TokenReviewSpec": { token: "a" },
  "authorization.SelfSubjectAccessReviewSpec": review,
  "authorization.SelfSubjectRulesReviewSpec": { namespace: "default" },
  "authorization.SubjectAccessReviewSpec": { ...review, user: "a" },
  "autoscaling.CrossVersionObjectReference": { apiVersion: "apps/v1" },
  "autoscaling.HorizontalPodAutoscaler": { spec: true },
  "autoscaling.HPAScalingPolicy": { type: "Pods" },
  "autoscaling.MetricSpec": { type: "Pods", pods: true },
  "autoscaling.MetricTarget": { type: "AverageValue", averageValue: 1 },
  "batch.CronJob": { spec: true },
  "batch.CronJobSpec": { schedule: "@daily" },
  "batch.Job": { spec: true },
  "batch.JobSpec": { template: { spec: { containers, restartPolicy: "Never" } } },
  "batch.JobTemplateSpec": { spec: true },
  "batch.PodFailurePolicyOnPodConditionsPattern": condition,
  "batch.PodFailurePolicyRule": { action: "Ignore", onExitCodes: true },
  "certificates.CertificateSigningRequestCondition": condition,
  "certificates.CertificateSigningRequestSpec": {
    request: btoa(certificateRequest),
    signerName: "example.com/a",
    usages: ["client auth"],
  },
  "certificates.ClusterTrustBundleSpec": { trustBundle: authorityCertificate },
  "certificates.PodCertificateRequestSpec": {
    signerName: "example.com/a",
    pkixPublicKey: podKey.publicKey.export({ type: "spki", format: "der" }).toString("base64"),
    proofOfPossession: sign(null, Buffer.from("a"), podKey.privateKey).toString("base64"),
    stubPKCS10Request: certificateRequest.replace(/-----.*-----|\n/g, ""),
  },
  "coordination.LeaseCandidateSpec": {
    binaryVersion: "1.0.0",
    emulationVersion: "1.0.0",
    strategy: "OldestEmulationVersion",
  },
  "core.Binding": { target: { name: "a" } },
  "core.ClusterTrustBundleProjection": { signerName: "example.com/a" },
  "core.ContainerRestartRule": { action: "Restart", exitCodes: true },
  "core.ContainerRestartRuleOnExitCodes": { operator: "In" },
  "core.Container": { image: "a" },
  "core.DownwardAPIVolumeFile": { fieldRef: true },
  "core.EndpointAddress": { ip: "192.0.2.1" },
  "core.EndpointSubset": { addresses: true },
  "core.EphemeralContainer": { name: "b", image: "a" },
  "core.HostAlias": { ip: "192.0.2.1" },
  "core.HostIP": { ip: "192.0.2.1" },
  "core.ISCSIPersistentVolumeSource": iscsi,
  "core.ISCSIVolumeSource": iscsi,
  "core.LimitRangeItem": { type: "Pod" },
  "core.NodeSelectorRequirement": { operator: "Exists" },
  "core.ObjectFieldSelector": { fieldPath: "metadata.name" },
  "core.PersistentVolume": {
    spec: { accessModes: ["ReadWriteOnce"], capacity: { storage: 1 }, hostPath: { path: "/a" } },
  },
  "core.PersistentVolumeClaim": { metadata: { name: "a" }, spec: true },
  "core.PersistentVolumeClaimSpec": {
    accessModes: ["ReadWriteOnce"],
    resources: { requests: { storage: 1 } },
  },
  "core.PersistentVolumeSpec": { accessModes: ["ReadWriteOnce"] },
  "core.Pod": {
    spec: {
      containers: [{ ...containers[0], resources: { limits: extended } }],
      resourceClaims: [{ name: "a", resourceClaimName: "a" }],
    },
  },
  "core.ResourceStatus": { name: "example.com/a" },
  "core.ContainerExtendedResourceRequest": { resourceName: "example.com/a" },
  "core.ScopedResourceSelectorRequirement": { scopeName: "BestEffort", operator: "Exists" },
  "core.PodCertificateProjection": {
    signerName: "example.com/a",
    keyType: "ED25519",
    credentialBundlePath: "a",
  },
  "core.PodIP": { ip: "192.0.2.1" },
  "core.PodTemplateSpec": { metadata: { labels }, spec: true },
  "core.ReplicationController": { spec: true },
  "core.ReplicationControllerSpec": { template: true },
  "core.ResourceHealth": { health: "Healthy" },
  "core.ScaleIOPersistentVolumeSource": { volumeName: "a" },
  "core.ScaleIOVolumeSource": { volumeName: "a" },
  "core.Service": { spec: true },
  "core.ServiceSpec": { ports: true, type: "LoadBalancer" },
  "core.TypedLocalObjectReference": { kind: "PersistentVolumeClaim" },
  "discovery.Endpoint": { addresses: ["192.0.2.1"] },
  "discovery.EndpointSlice": { addressType: "IPv4" },
  "events.Event": {
    reportingController: "a",
    reportingInstance: "a",
    action: "A",
    reason: "A",
    type: "Normal",
  },
  "events.EventSeries": { count: 2 },
  "flowcontrol.FlowDistinguisherMethod": { type: "ByUser" },
  "flowcontrol.FlowSchema": { spec: true },
  "flowcontrol.LimitResponse": { type: "Reject" },
  "flowcontrol.NonResourcePolicyRule": { verbs: ["*"], nonResourceURLs: ["*"] },
  "flowcontrol.PolicyRulesWithSubjects": { nonResourceRules: true },
  "flowcontrol.PriorityLevelConfigurationSpec": {
    type: "Limited",
    limited: { limitResponse: { type: "Reject" } },
  },
  "flowcontrol.Subject": { kind: "User", user: true },
  "meta.Condition": { ...condition, reason: "A" },
  "meta.FieldSelectorRequirement": { operator: "Exists" },
  "meta.LabelSelectorRequirement": { operator: "Exists" },
  "networking.HTTPIngressPath": { path: "/" },
  "networking.IngressBackend": { service: true },
  "networking.IngressServiceBackend": { port: { number: 1 } },
  "networking.Ingress": { spec: { defaultBackend: { service: { name: "a", port: { number: 1 } } } } },
  "networking.ServiceCIDR": { spec: { cidrs: ["192.0.2.0/24"] } },
  "rbac.PolicyRule": { apiGroups: [""], resources: ["pods"] },
  "rbac.RoleRef": { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole" },
  "rbac.Subject": { kind: "User" },
  "resource.AllocatedDeviceStatus": { driver },
  "resource.CapacityRequestPolicy": { default: 1 },
  "resource.CELDeviceSelector": { expression: "true" },
  "resource.BasicDevice": { allNodes: true },
  "resource.Device": { allNodes: true, basic: true },
  "resource.DeviceRequest": { exactly: true, deviceClassName: "a" },
  "resource.DeviceRequestAllocationResult": { driver },
  "resource.OpaqueDeviceConfiguration": { driver },
  "resource.ResourceClaim": {
    spec: { devices: { requests: [{ name: "a", deviceClassName: "a", exactly: { deviceClassName: "a" } }] } },
  },
  "resource.ResourceSliceSpec": { driver, nodeName: "a" },
  "scheduling.CompositePodGroupTemplate": { name: "b", podGroupTemplates: true },
  "scheduling.PodGroupSpec": { resourceClaims: true },
  "storage.VolumeAttachmentSource": { persistentVolumeName: "a" },
  "storage.VolumeAttributesClass": { parameters: labels },
  "storagemigration.GroupVersionResource": { version: "v1", resource: "pods" },
  "storagemigration.MigrationCondition": {
    type: "Running",
    status: "True",
    reason: "A",
    lastUpdateTime: "2030-01-02T03:04:05Z",
  },
  "storagemigration.StorageVersionMigration": { spec: true },
};

/** By `<type>.<field>`: what else the struct needs, or may not have, when that field is set. */
export const BESIDE: Readonly<Record<string, JsonObject>> = {
  "apiextensions.CustomResourceConversion.webhook": { strategy: "Webhook" },
  "apiextensions.CustomResourceDefinitionVersion.selectableFields": {
    schema: { openAPIV3Schema: { type: "object", properties: { a: { type: "string" } } } },
  },
  "authorization.LocalSubjectAccessReview.spec": { spec: review },
  "autoscaling.MetricSpec.containerResource": {
    type: "ContainerResource",
    pods: undefined,
    containerResource: { name: "cpu" },
  },
  "autoscaling.MetricSpec.external": { type: "External", pods: undefined },
  "autoscaling.MetricSpec.object": { type: "Object", pods: undefined },
  "autoscaling.MetricSpec.resource": { type: "Resource", pods: undefined },
  "batch.JobSpec.selector": {
    manualSelector: true,
    template: { metadata: { labels }, spec: { containers, restartPolicy: "Never" } },
  },
  "batch.JobSpec.successPolicy": {
    completionMode: "Indexed",
    completions: 1,
    successPolicy: { rules: { succeededCount: 1 } },
  },
  "batch.JobSpec.template": { template: { spec: { restartPolicy: "Never" } } },
  "batch.PodFailurePolicyRule.onPodConditions": { onExitCodes: undefined },
  "certificates.PodCertificateRequestStatus.conditions": { conditions: { type: "Denied" } },
  "core.Container.lifecycle": sidecar,
  "core.Container.livenessProbe": sidecar,
  "core.Container.readinessProbe": sidecar,
  "core.Container.restartPolicyRules": { restartPolicy: "Never" },
  "core.Container.startupProbe": sidecar,
  "core.DownwardAPIVolumeFile.resourceFieldRef": {
    fieldRef: undefined,
    resourceFieldRef: { containerName: "a", resource: "limits.cpu" },
  },
  "core.NodeSelectorTerm.matchFields": {
    matchFields: { key: "metadata.name", operator: "In", values: ["a"] },
  },
  "core.PersistentVolume.spec": { spec: { capacity: { storage: 1 } } },
  "core.PersistentVolumeSpec.local": { nodeAffinity: { required: { nodeSelectorTerms: [{}] } } },
  "core.PersistentVolumeSpec.nodeAffinity": { hostPath: { path: "/a" } },
  "core.PodSpec.initContainers": { initContainers: { name: "b" } },
  "flowcontrol.Subject.group": { kind: "Group", user: undefined },
  "flowcontrol.Subject.serviceAccount": { kind: "ServiceAccount", user: undefined },
  "networking.IngressBackend.resource": { service: undefined },
  "resource.BasicDevice.capacity": { allowMultipleAllocations: true },
  "resource.BasicDevice.nodeSelector": { allNodes: undefined },
  "resource.Device.capacity": { allowMultipleAllocations: true },
  "resource.Device.nodeSelector": { allNodes: undefined },
  "resource.DeviceRequest.firstAvailable": { exactly: undefined, deviceClassName: undefined },
  "resource.ResourceClaimStatus.devices": { allocation: { devices: { results: [allocated] } } },
  "resource.ResourceSliceSpec.devices": {
    "sharedCounters@..1.34": true,
    nodeName: undefined,
    perDeviceNodeSelection: true,
  },
  "resource.ResourceSliceSpec.nodeSelector": { nodeName: undefined },
  "scheduling.CompositePodGroupTemplate.compositePodGroupTemplates": {
    podGroupTemplates: undefined,
    compositePodGroupTemplates: { name: "c" },
  },
  "storage.VolumeAttachmentSource.inlineVolumeSpec": { persistentVolumeName: undefined },
};

/** By `<type>.<field>`: an item that meets a rule about the whole list, so that the next one need not. */
export const FIRST_ITEMS: Readonly<Record<string, JsonObject>> = {
  "apiextensions.CustomResourceDefinitionSpec.versions": { ...crdVersion, name: "first", storage: true },
};

/** By `+k8s:format`, where "a" will not do. */
export const FORMATTED: Readonly<Record<string, string>> = {
  "k8s-prefixed-label-key": "example.com/a",
  "k8s-resource-fully-qualified-name": "example.com/a",
  "k8s-uuid": "00000000-0000-4000-8000-000000000000",
};

/** A field that may not be set beside the one that it replaces, in the versions that have both. */
export const SUCCESSORS: Readonly<Record<string, string>> = { stubPKCS10Request: "pkixPublicKey" };

/** By kind, where any name will not do. Empty for the kinds that take none. */
export const NAMES: Readonly<Record<string, string>> = {
  APIService: "v1.example.org",
  CustomResourceDefinition: "things.example.com",
  IPAddress: "192.0.2.1",
  LocalSubjectAccessReview: "",
  SelfSubjectAccessReview: "",
  SelfSubjectRulesReview: "",
  StorageVersion: "a.a",
  SubjectAccessReview: "",
};

/** `<Kind>.<path>` of the places that a server refuses whatever they hold. */
export const FORBIDDEN_PLACES = new RegExp(
  [
    String.raw`\.template\.spec\.ephemeralContainers`,
    String.raw`\.ephemeralContainers\.(ports|resources|resizePolicy|restartPolicyRules|lifecycle|\w+Probe)`,
    String.raw`\.ephemeralContainerStatuses\.allocatedResourcesStatus`,
    String.raw`\.jobTemplate\.spec\.selector`,
    String.raw`\.inlineVolumeSpec\.(?!csi)`,
  ].join("|"),
);
