import type { KindDescriptor } from "../../../runtime/client/descriptor.js";
import { type Fault, forbidden, invalid, required, unsupported } from "../../../runtime/validation/faults.js";
import { CUSTOM_RESOURCE_DEFINITION } from "../crds/strategy.js";
import { type ApiObject, isEqual, setAt } from "../objects.js";
import { qualified } from "../status.js";
import type { Strategy } from "../strategy.js";
import { checkPresent, checkRange, checkUnchanged, valueAt } from "./checks.js";
import { objectsAt } from "./defaults.js";
import { SERVICE } from "./services.js";
import {
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  JOB,
  POD,
  REPLICA_SET,
  specOf,
  STATEFUL_SET,
} from "./workloads.js";

const BINDING: Strategy = {
  createOnUpdate: true,
  check: (binding, old) => [...checkUnchanged(binding, old, ["roleRef"]), ...checkSubjects(binding)],
};

const STRATEGIES: Readonly<Record<string, Strategy>> = {
  "apiservices.apiregistration.k8s.io": { unmodelled: "API aggregation" },
  "clusterrolebindings.rbac.authorization.k8s.io": BINDING,
  "clusterroles.rbac.authorization.k8s.io": { createOnUpdate: true },
  configmaps: { check: (configMap, old) => checkData(configMap, old, ["data", "binaryData"]) },
  "cronjobs.batch": CRON_JOB,
  "customresourcedefinitions.apiextensions.k8s.io": CUSTOM_RESOURCE_DEFINITION,
  "daemonsets.apps": DAEMON_SET,
  "deployments.apps": DEPLOYMENT,
  endpoints: { createOnUpdate: true },
  "endpointslices.discovery.k8s.io": {
    desiredState: ({ metadata, ...rest }) => [rest, metadata.labels],
  },
  events: { createOnUpdate: true, propagation: "none", check: checkCoreEvent },
  "events.events.k8s.io": { createOnUpdate: true, propagation: "none", check: checkEvent },
  "ingressclasses.networking.k8s.io": { desiredState: specOf },
  "ingresses.networking.k8s.io": { desiredState: specOf },
  "jobs.batch": JOB,
  "leases.coordination.k8s.io": { createOnUpdate: true, unconditionalUpdate: false, check: checkLease },
  limitranges: { createOnUpdate: true },
  namespaces: {
    returnsDeleted: true,
    prepare: prepareNamespace,
    beginDeletion: (namespace) => setAt(namespace, ["status", "phase"], "Terminating"),
  },
  "networkpolicies.networking.k8s.io": { desiredState: specOf },
  nodes: { createsStatus: true },
  persistentvolumeclaims: {
    returnsDeleted: true,
    prepare: protect("kubernetes.io/pvc-protection"),
    check: checkClaim,
  },
  persistentvolumes: { returnsDeleted: true, prepare: protect("kubernetes.io/pv-protection") },
  "poddisruptionbudgets.policy": { desiredState: specOf, unconditionalUpdate: false },
  pods: POD,
  podtemplates: { desiredState: ({ template }) => template, returnsDeleted: true },
  "priorityclasses.scheduling.k8s.io": { desiredState: () => undefined },
  "replicasets.apps": REPLICA_SET,
  replicationcontrollers: { desiredState: specOf, propagation: "Orphan" },
  resourcequotas: { returnsDeleted: true },
  "rolebindings.rbac.authorization.k8s.io": BINDING,
  "roles.rbac.authorization.k8s.io": { createOnUpdate: true },
  secrets: {
    check: (secret, old) => [...checkUnchanged(secret, old, ["type"]), ...checkData(secret, old, ["data"])],
  },
  serviceaccounts: { returnsDeleted: true },
  services: SERVICE,
  "statefulsets.apps": STATEFUL_SET,
  "storageclasses.storage.k8s.io": { returnsDeleted: true },
};

export function builtinStrategy({ group, plural }: KindDescriptor): Strategy {
  if (group === "admissionregistration.k8s.io") return { unmodelled: "admission webhooks and policies" };
  return { unconditionalUpdate: true, ...STRATEGIES[qualified(plural, group)] };
}

function checkData(object: ApiObject, old: ApiObject | undefined, fields: readonly string[]): Fault[] {
  const faults = fields.flatMap((field) =>
    Object.keys(object[field] ?? {})
      .filter((key) => !/^(?!\.$|\.\.)[\w.-]{1,253}$/.test(key))
      .map((key) =>
        invalid(
          `${field}[${key}]`,
          key,
          "a valid config key must consist of letters, digits, '-', '_' or '.'",
        ),
      ),
  );
  const changed = old?.["immutable"]
    ? ["immutable", ...fields].filter((field) => !isEqual(object[field], old[field]))
    : [];
  return [
    ...faults,
    ...changed.map((field) => forbidden(field, "field is immutable when `immutable` is set")),
  ];
}

function prepareNamespace(namespace: ApiObject, old: ApiObject | undefined): void {
  const given = (valueAt(namespace, "spec.finalizers") ?? []) as string[];
  const finalizers =
    old === undefined ? [...new Set([...given, "kubernetes"])] : valueAt(old, "spec.finalizers");
  setAt(namespace, ["spec", "finalizers"], finalizers);
}

function protect(finalizer: string): NonNullable<Strategy["prepare"]> {
  return ({ metadata }, old) => {
    if (old === undefined) metadata.finalizers = [...new Set([...(metadata.finalizers ?? []), finalizer])];
  };
}

function checkClaim(claim: ApiObject): Fault[] {
  const hasSize = valueAt(claim, "spec.resources.requests.storage") !== undefined;
  return [
    ...checkPresent(claim, ["spec.accessModes"]),
    ...(hasSize ? [] : [required("spec.resources[storage]")]),
  ];
}

function checkSubjects(binding: ApiObject): Fault[] {
  return objectsAt(binding, "subjects").flatMap(({ kind, apiGroup = "" }, index) => {
    const expected = kind === "ServiceAccount" ? "" : "rbac.authorization.k8s.io";
    return apiGroup === expected ? [] : [unsupported(`subjects[${index}].apiGroup`, apiGroup, [expected])];
  });
}

function checkLease(lease: ApiObject): Fault[] {
  return [
    ...checkRange("spec.leaseDurationSeconds", valueAt(lease, "spec.leaseDurationSeconds"), 1),
    ...checkRange("spec.leaseTransitions", valueAt(lease, "spec.leaseTransitions"), 0),
  ];
}

function checkCoreEvent(event: ApiObject): Fault[] {
  if (event["eventTime"])
    return checkPresent(event, ["reportingComponent", "reportingInstance", "action", "reason"]);
  const namespace = valueAt(event, "involvedObject.namespace") ?? "";
  if ((namespace || "default") === event.metadata.namespace) return [];
  return [invalid("involvedObject.namespace", namespace, "does not match event.namespace")];
}

function checkEvent(event: ApiObject, old: ApiObject | undefined): Fault[] {
  const identity = ["eventTime", "reportingController", "reportingInstance", "action", "reason", "type"];
  if (old !== undefined) return checkUnchanged(event, old, [...identity, "note", "regarding", "related"]);
  return [...checkPresent(event, identity), ...checkRange("series.count", valueAt(event, "series.count"), 2)];
}
