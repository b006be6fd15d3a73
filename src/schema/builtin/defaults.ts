import {
  copyJson,
  fieldAt,
  formatQuantity,
  isEmpty,
  isObject,
  type JsonObject,
  MILLI,
  readQuantity,
  setField,
} from "../../core/index.js";
import { isQuantity } from "../go-types.js";
import { isAtLeast, type KubernetesVersion } from "../kubernetes-version.js";
import type { LinkedSchema } from "../linked-schema.js";
import { writeAsGo } from "./encoding.js";
import { fill, objectsAt, setAt } from "./objects.js";
import { hasNodePorts } from "./services.js";

/** Values for the fields that are not set, or a function that sets them. */
type Defaults = JsonObject | ((struct: JsonObject, kubernetes: KubernetesVersion) => void);

function child(struct: JsonObject, key: string): JsonObject {
  return (struct[key] ??= {}) as JsonObject;
}

const rollingUpdate =
  (limits: JsonObject) =>
  (strategy: JsonObject): void => {
    fill(strategy, { type: "RollingUpdate" });
    if (strategy["type"] === "RollingUpdate") fill(child(strategy, "rollingUpdate"), limits);
  };

export const TEMPLATE_GENERATION = ["metadata", "annotations", "deprecated.daemonset.template.generation"];
const FILE_MODE = { defaultMode: 0o644 };

// These live in the server's Go code, so no schema has them. Keyed by the type's name below k8s.io/api or pkg/apis.
const DEFAULTS: Readonly<Record<string, Defaults>> = {
  "apiextensions/v1.CustomResourceDefinitionNames": (names) => {
    const kind = names["kind"] as string | undefined;
    if (kind) fill(names, { singular: kind.toLowerCase(), listKind: `${kind}List` });
  },
  "apiextensions/v1.CustomResourceDefinitionSpec": { conversion: { strategy: "None" } },
  "apiextensions/v1.ServiceReference": { port: 443 },
  "apps/v1.DaemonSet": (set) => setAt(set, TEMPLATE_GENERATION, fieldAt(set, TEMPLATE_GENERATION) ?? "0"),
  "apps/v1.DaemonSetSpec": { revisionHistoryLimit: 10 },
  "apps/v1.DaemonSetUpdateStrategy": rollingUpdate({ maxUnavailable: 1, maxSurge: 0 }),
  "apps/v1.DeploymentSpec": { replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600 },
  "apps/v1.DeploymentStrategy": rollingUpdate({ maxUnavailable: "25%", maxSurge: "25%" }),
  "apps/v1.ReplicaSetSpec": { replicas: 1 },
  "apps/v1.StatefulSetPersistentVolumeClaimRetentionPolicy": { whenDeleted: "Retain", whenScaled: "Retain" },
  "apps/v1.StatefulSetSpec": defaultStatefulSet,
  "apps/v1.StatefulSetUpdateStrategy": (strategy, kubernetes) => {
    if (strategy["type"] === undefined || strategy["rollingUpdate"])
      rollingUpdate({ partition: 0, ...(isAtLeast(kubernetes, "1.37") && { maxUnavailable: 1 }) })(strategy);
  },
  "autoscaling/v1.HorizontalPodAutoscalerSpec": { minReplicas: 1 },
  "autoscaling/v2.HorizontalPodAutoscalerSpec": {
    minReplicas: 1,
    metrics: [
      {
        type: "Resource",
        resource: { name: "cpu", target: { type: "Utilization", averageUtilization: 80 } },
      },
    ],
  },
  "batch/v1.CronJobSpec": {
    concurrencyPolicy: "Allow",
    suspend: false,
    successfulJobsHistoryLimit: 3,
    failedJobsHistoryLimit: 1,
  },
  "batch/v1.Job": defaultJob,
  "core/v1.ConfigMapVolumeSource": FILE_MODE,
  "core/v1.Container": defaultContainer,
  "core/v1.DownwardAPIVolumeSource": FILE_MODE,
  "core/v1.EndpointPort": { protocol: "TCP" },
  "core/v1.EphemeralContainer": defaultContainer,
  "core/v1.HostPathVolumeSource": { type: "" },
  "core/v1.HTTPGetAction": { path: "/", scheme: "HTTP" },
  "core/v1.Namespace": (namespace) => {
    const name = fieldAt(namespace, ["metadata", "name"]);
    if (name) setAt(namespace, ["metadata", "labels", "kubernetes.io/metadata.name"], name);
  },
  "core/v1.NamespaceStatus": { phase: "Active" },
  "core/v1.NodeStatus": (status) => fill(status, { allocatable: status["capacity"] }),
  "core/v1.ObjectFieldSelector": { apiVersion: "v1" },
  "core/v1.PersistentVolumeClaimSpec": { volumeMode: "Filesystem" },
  "core/v1.PersistentVolumeClaimStatus": { phase: "Pending" },
  "core/v1.PersistentVolumeSpec": { persistentVolumeReclaimPolicy: "Retain", volumeMode: "Filesystem" },
  "core/v1.PersistentVolumeStatus": { phase: "Pending" },
  "core/v1.Pod": defaultPod,
  "core/v1.PodSpec": defaultPodSpec,
  "core/v1.PodStatus": defaultPodAddresses,
  "core/v1.Probe": { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 },
  "core/v1.ProjectedVolumeSource": FILE_MODE,
  "core/v1.ReplicationController": (controller) => {
    const labels = fieldAt(controller, ["spec", "template", "metadata", "labels"]);
    fill(child(controller, "metadata"), { labels });
    fill(child(controller, "spec"), { selector: labels });
  },
  "core/v1.Secret": defaultSecret,
  "core/v1.SecretVolumeSource": FILE_MODE,
  "core/v1.ServiceAccountTokenProjection": { expirationSeconds: 3600 },
  "core/v1.ServicePort": (port) => fill(port, { targetPort: port["port"] }),
  "core/v1.ServiceSpec": defaultService,
  "core/v1.Volume": (volume) => {
    if (Object.keys(volume).every((key) => key === "name")) volume["emptyDir"] = {};
  },
  "discovery/v1.EndpointPort": { name: "", protocol: "TCP" },
  "networking/v1.NetworkPolicyPort": { protocol: "TCP" },
  "networking/v1.NetworkPolicySpec": (spec) =>
    fill(spec, { policyTypes: spec["egress"] ? ["Ingress", "Egress"] : ["Ingress"] }),
  "rbac/v1.RoleRef": { apiGroup: "rbac.authorization.k8s.io" },
  "rbac/v1.Subject": (subject) => {
    if (subject["kind"] !== "ServiceAccount") fill(subject, { apiGroup: "rbac.authorization.k8s.io" });
  },
  "scheduling/v1.PriorityClass": { preemptionPolicy: "PreemptLowerPriority" },
  "storage/v1.StorageClass": { reclaimPolicy: "Delete", volumeBindingMode: "Immediate" },
};

/** Fills in a built-in object's defaults, and gives it the form in which Go writes it. */
export function applyGoDefaults(
  object: JsonObject,
  shape: LinkedSchema,
  kubernetes: KubernetesVersion,
): void {
  writeAsGo(object, shape, kubernetes, (struct, { id = "", properties = [] }) => {
    for (const [key, { default: value, additionalProperties: values }] of properties) {
      fill(struct, { [key]: value });
      if (id.includes("/core/") && typeof values === "object" && isQuantity(values))
        roundResources(struct[key]);
    }
    const defaults = DEFAULTS[/^k8s\.io\/(?:api|.*\/pkg\/apis)\/(.*)/.exec(id)?.[1] ?? ""];
    if (typeof defaults === "function") defaults(struct, kubernetes);
    else fill(struct, defaults ?? {});
  });
}

/** Requests, limits and capacities are rounded up to thousandths. */
function roundResources(resources: unknown): void {
  if (!isObject(resources)) return;
  for (const [name, amount] of Object.entries(resources)) {
    const quantity = readQuantity(amount as string);
    if (quantity) setField(resources, name, formatQuantity(quantity, MILLI));
  }
}

function defaultContainer(container: JsonObject): void {
  const image = (container["image"] ?? "") as string;
  const [, tag, digest] = /^(?:[^@]*\/)?[^:@]*(?::([^@]*))?(@.*)?$/.exec(image) ?? [];
  const isLatest = image !== "" && (tag === "latest" || (tag === undefined && digest === undefined));
  fill(container, {
    imagePullPolicy: isLatest ? "Always" : "IfNotPresent",
    terminationMessagePath: "/dev/termination-log",
    terminationMessagePolicy: "File",
  });
}

function defaultPodSpec(spec: JsonObject): void {
  const account = spec["serviceAccountName"] ?? spec["serviceAccount"];
  if (account !== undefined) Object.assign(spec, { serviceAccountName: account, serviceAccount: account });
  fill(spec, {
    dnsPolicy: "ClusterFirst",
    restartPolicy: "Always",
    schedulerName: "default-scheduler",
    securityContext: {},
    terminationGracePeriodSeconds: 30,
  });
}

function defaultPod(pod: JsonObject): void {
  const spec = child(pod, "spec");
  fill(spec, { enableServiceLinks: true });
  for (const container of [...objectsAt(spec, "containers"), ...objectsAt(spec, "initContainers")]) {
    const limits = fieldAt(container, ["resources", "limits"]);
    if (isObject(limits)) fill(child(child(container, "resources"), "requests"), limits);
    for (const port of spec["hostNetwork"] ? objectsAt(container, "ports") : [])
      port["hostPort"] ||= port["containerPort"];
  }
}

/** `podIP` is the first of `podIPs`, and wins if they disagree. */
function defaultPodAddresses(status: JsonObject): void {
  const first = objectsAt(status, "podIPs")[0]?.["ip"];
  fill(status, { podIP: first });
  if (status["podIP"] !== first) status["podIPs"] = [{ ip: status["podIP"] }];
}

function defaultStatefulSet(spec: JsonObject): void {
  fill(spec, { replicas: 1, revisionHistoryLimit: 10, podManagementPolicy: "OrderedReady" });
  fill(spec, { persistentVolumeClaimRetentionPolicy: {} });
  for (const claim of objectsAt(spec, "volumeClaimTemplates")) {
    Object.assign(claim, { apiVersion: "v1", kind: "PersistentVolumeClaim" });
  }
}

function defaultJob(job: JsonObject): void {
  const spec = child(job, "spec");
  if (spec["parallelism"] === undefined) fill(spec, { completions: 1 });
  fill(spec, {
    parallelism: 1,
    backoffLimit: spec["backoffLimitPerIndex"] === undefined ? 6 : 2 ** 31 - 1,
    completionMode: "NonIndexed",
    manualSelector: false,
    podReplacementPolicy: spec["podFailurePolicy"] ? "Failed" : "TerminatingOrFailed",
    suspend: false,
  });
  const labels = fieldAt(spec, ["template", "metadata", "labels"]);
  if (isEmpty(fieldAt(job, ["metadata", "labels"]))) setAt(job, ["metadata", "labels"], copyJson(labels));
}

function defaultSecret(secret: JsonObject): void {
  fill(secret, { type: "Opaque" });
  for (const [key, text] of Object.entries((secret["stringData"] ?? {}) as Record<string, string>)) {
    setAt(secret, ["data", key], Buffer.from(text).toString("base64"));
  }
  delete secret["stringData"];
}

function defaultService(spec: JsonObject): void {
  fill(spec, { type: "ClusterIP", sessionAffinity: "None" });
  const { type, sessionAffinity, externalIPs } = spec;
  if (sessionAffinity === "None") delete spec["sessionAffinityConfig"];
  else fill(child(child(spec, "sessionAffinityConfig"), "clientIP"), { timeoutSeconds: 10_800 });
  if (type === "ExternalName") return;
  fill(spec, { internalTrafficPolicy: "Cluster" });
  if (hasNodePorts(spec) || externalIPs) fill(spec, { externalTrafficPolicy: "Cluster" });
  if (type === "LoadBalancer") fill(spec, { allocateLoadBalancerNodePorts: true });
}
