// The everyday rules for built-in kinds, which the fake server and `kgen validate` share. Generated validators
// do not import this folder.
import { copyJson, type Fault, invalid, isObject, type KindDescriptor, required } from "../../core/index.js";
import { type LinkedSchema, walk } from "../linked-schema.js";
import { checkObject } from "../rules.js";
import { checkPresent, checkRange, checkUnchanged, faultIf, type KindRules } from "./checks.js";
import { CUSTOM_RESOURCE_DEFINITION } from "./crds.js";
import { CONFIG_MAP, SECRET } from "./data.js";
import { CRON_JOB, JOB } from "./jobs.js";
import { type ApiObject, valueAt } from "./objects.js";
import { POD, POD_TEMPLATE } from "./pods.js";
import { BINDING, ROLE } from "./rbac.js";
import { amountOf } from "./resources.js";
import { SERVICE } from "./services.js";
import { DAEMON_SET, DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET } from "./workloads.js";
import type { KubernetesVersion } from "../kubernetes-version.js";
import { checkDeclared, withoutRepeats } from "../declared-validations.js";

/** For the kinds that have little to check but their metadata. */
const NO_MORE: KindRules = {};

const RULES: Readonly<Record<string, KindRules>> = {
  "/ConfigMap": CONFIG_MAP,
  "/Event": { check: checkCoreEvent },
  "/Namespace": NO_MORE,
  "/PersistentVolumeClaim": { check: checkClaim },
  "/Pod": POD,
  "/PodTemplate": POD_TEMPLATE,
  "/ReplicationController": REPLICATION_CONTROLLER,
  "/Secret": SECRET,
  "/Service": SERVICE,
  "/ServiceAccount": NO_MORE,
  "apiextensions.k8s.io/CustomResourceDefinition": CUSTOM_RESOURCE_DEFINITION,
  "apps/DaemonSet": DAEMON_SET,
  "apps/Deployment": DEPLOYMENT,
  "apps/ReplicaSet": REPLICA_SET,
  "apps/StatefulSet": STATEFUL_SET,
  "batch/CronJob": CRON_JOB,
  "batch/Job": JOB,
  "coordination.k8s.io/Lease": { check: checkLease },
  "events.k8s.io/Event": { check: checkEvent },
  "rbac.authorization.k8s.io/ClusterRole": ROLE,
  "rbac.authorization.k8s.io/ClusterRoleBinding": BINDING,
  "rbac.authorization.k8s.io/Role": ROLE,
  "rbac.authorization.k8s.io/RoleBinding": BINDING,
};

/** Undefined for a kind of which only the schema is checked. */
export function rulesOf({ group, version, kind }: KindDescriptor): KindRules | undefined {
  return version === "v1" ? RULES[`${group}/${kind}`] : undefined;
}

/** Every fault of a built-in object that is decoded, defaulted and prepared. */
export function checkBuiltin(
  object: ApiObject,
  old: ApiObject | undefined,
  descriptor: KindDescriptor,
  shape: LinkedSchema,
  kubernetes: KubernetesVersion,
): Fault[] {
  const ofRules = rulesOf(descriptor)?.check?.(object, old, kubernetes) ?? [];
  // Where both object to a field, the rule has the server's reason.
  const blamed = new Set(ofRules.map(({ path }) => path));
  const ofSchema = checkSchema(object, descriptor, shape, kubernetes).filter(({ path }) => !blamed.has(path));
  // A create has a status only where a test seeds it.
  const declared = checkDeclared(
    old ? object : { ...object, status: undefined },
    old,
    shape,
    descriptor.kind,
  );
  return withoutRepeats([...ofSchema, ...checkFinalizers(object, descriptor), ...ofRules], declared);
}

/** Go cannot tell an empty field from an absent one, so neither does this. */
function checkSchema(
  object: ApiObject,
  descriptor: KindDescriptor,
  shape: LinkedSchema,
  kubernetes: KubernetesVersion,
): Fault[] {
  // The server checks little of a status, whatever its schema says.
  const { status: _status, ...sparse } = copyJson(object) as ApiObject;
  walk(sparse, shape, (struct, { required: names = [] }) => {
    if (!isObject(struct)) return;
    for (const [key, value] of Object.entries(struct)) {
      if (value === null || (value === "" && names.includes(key))) delete struct[key];
    }
  });
  return checkObject(sparse, descriptor, shape, kubernetes);
}

function checkFinalizers({ metadata: { finalizers = [] } }: ApiObject, { group }: KindDescriptor): Fault[] {
  if (!["", "apps", "batch"].includes(group)) return [];
  const rule = "name is neither a standard finalizer name nor is it fully qualified";
  return finalizers.flatMap((name, index) =>
    faultIf(
      !name.includes("/") && !["kubernetes", "orphan", "foregroundDeletion"].includes(name),
      invalid(`metadata.finalizers[${index}]`, name, rule),
    ),
  );
}

function checkClaim(claim: ApiObject): Fault[] {
  const [path, size] = ["spec.resources[storage]", valueAt(claim, "spec.resources.requests.storage")];
  return [
    ...checkPresent(claim, ["spec.accessModes"]),
    ...(size === undefined
      ? [required(path)]
      : faultIf(amountOf(size) <= 0n, invalid(path, size, "must be greater than zero"))),
  ];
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
  // A manifest may leave its namespace to whoever applies it.
  if (event.metadata.namespace === undefined || (namespace || "default") === event.metadata.namespace)
    return [];
  return [invalid("involvedObject.namespace", namespace, "does not match event.namespace")];
}

function checkEvent(event: ApiObject, old: ApiObject | undefined): Fault[] {
  const identity = ["eventTime", "reportingController", "reportingInstance", "action", "reason", "type"];
  if (old !== undefined) return checkUnchanged(event, old, [...identity, "note", "regarding", "related"]);
  return [...checkPresent(event, identity), ...checkRange("series.count", valueAt(event, "series.count"), 2)];
}
