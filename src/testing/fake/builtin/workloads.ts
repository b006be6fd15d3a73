import { labelMatcher, type Labels, type LabelSelector } from "../../../runtime/client/selectors.js";
import { messageOf } from "../../../runtime/rest/errors.js";
import {
  duplicate,
  type Fault,
  forbidden,
  invalid,
  required,
  unsupported,
} from "../../../runtime/validation/faults.js";
import { fieldAt, isEmpty, type JsonObject } from "../../../runtime/json-values.js";
import { checkLabels, checkName } from "../../../runtime/validation/metadata.js";
import { labelRule } from "../../../runtime/validation/names.js";
import { type ApiObject, isEqual, setAt } from "../objects.js";
import { notModelled } from "../status.js";
import type { Storage } from "../storage.js";
import type { Strategy } from "../strategy.js";
import { checkOnlyChanged, checkPresent, checkRange, checkUnchanged, valueAt } from "./checks.js";
import { fill, objectsAt, TEMPLATE_GENERATION } from "./defaults.js";

export const specOf = ({ spec }: ApiObject): unknown => spec;

function containersOf(spec: unknown): [path: string, container: JsonObject][] {
  return ["containers", "initContainers"].flatMap((key) =>
    objectsAt(spec, key).map((container, index): [string, JsonObject] => [`${key}[${index}]`, container]),
  );
}

function checkPodSpec(spec: unknown, at: string): Fault[] {
  const faults: Fault[] = isEmpty(fieldAt(spec, ["containers"])) ? [required(`${at}.containers`)] : [];
  const volumes = objectsAt(spec, "volumes").map(({ name }) => name);
  const names = new Set<unknown>();
  for (const [place, container] of containersOf(spec)) {
    const [path, name] = [`${at}.${place}`, container["name"] as string];
    if (name) faults.push(...checkName(`${path}.name`, name, labelRule));
    if (names.has(name)) faults.push(duplicate(`${path}.name`, name));
    names.add(name);
    faults.push(...checkPresent(container, ["image"], `${path}.`));
    faults.push(...checkProbes(container, path));
    for (const [index, { containerPort }] of objectsAt(container, "ports").entries()) {
      const portPath = `${path}.ports[${index}].containerPort`;
      faults.push(
        ...(containerPort === 0 ? [required(portPath)] : checkRange(portPath, containerPort, 1, 65_535)),
      );
    }
    for (const [index, mount] of objectsAt(container, "volumeMounts").entries()) {
      if (volumes.includes(mount["name"])) continue;
      faults.push(invalid(`${path}.volumeMounts[${index}].name`, mount["name"], "no volume has this name"));
    }
  }
  return faults;
}

function checkProbes(container: JsonObject, at: string): Fault[] {
  return ["livenessProbe", "readinessProbe", "startupProbe"].flatMap((key) => {
    const handlers = ["exec", "httpGet", "tcpSocket", "grpc"].filter((name) =>
      fieldAt(container, [key, name]),
    );
    if (container[key] === undefined) return [];
    if (handlers.length === 1) {
      const port = `${key}.${handlers[0]}.port`;
      return checkRange(`${at}.${port}`, valueAt(container, port), 1, 65_535);
    }
    if (handlers.length === 0) return [required(`${at}.${key}`, "must specify a handler type")];
    return [forbidden(`${at}.${key}.${handlers[1]}`, "may not specify more than 1 handler type")];
  });
}

function checkTemplate(object: ApiObject, at: string, restartPolicies: readonly string[]): Fault[] {
  const policy = valueAt(object, `${at}.spec.restartPolicy`) as string;
  const path = `${at}.spec.restartPolicy`;
  // Always is the default, so for a job it means that none was chosen.
  const refusal =
    policy === "Always"
      ? required(path, 'valid values: "OnFailure", "Never"')
      : unsupported(path, policy, restartPolicies);
  return [
    ...checkLabels(`${at}.labels`, (valueAt(object, `${at}.metadata.labels`) ?? {}) as Labels),
    ...checkPodSpec(valueAt(object, `${at}.spec`), `${at}.spec`),
    ...(restartPolicies.includes(policy) ? [] : [refusal]),
  ];
}

function checkSelector(object: ApiObject): Fault[] {
  const selector = valueAt(object, "spec.selector") as LabelSelector | null;
  const labels = valueAt(object, "spec.template.metadata.labels") as Labels | undefined;
  if (selector !== null && isEmpty(selector))
    return [invalid("spec.selector", selector, "empty selector is invalid")];
  try {
    if (selector !== null && labelMatcher(selector)(labels)) return [];
  } catch (error) {
    return [invalid("spec.selector", selector, messageOf(error))];
  }
  return [
    invalid("spec.template.metadata.labels", labels ?? null, "`selector` does not match template `labels`"),
  ];
}

function checkReplicated(object: ApiObject): Fault[] {
  const counts = ["spec.replicas", "spec.minReadySeconds", "spec.revisionHistoryLimit"];
  const total = valueAt(object, "status.replicas") ?? 0;
  const parts = ["status.readyReplicas", "status.availableReplicas", "status.updatedReplicas"];
  const exceeding =
    object.kind === "DaemonSet" ? [] : parts.filter((path) => Number(valueAt(object, path)) > Number(total));
  const available = valueAt(object, "status.availableReplicas");
  return [
    ...[...counts, "status.replicas"].flatMap((path) => checkRange(path, valueAt(object, path), 0)),
    ...exceeding.map((path) =>
      invalid(path, valueAt(object, path), "cannot be greater than status.replicas"),
    ),
    ...(Number(available) > Number(valueAt(object, "status.readyReplicas") ?? 0)
      ? [invalid("status.availableReplicas", available, "cannot be greater than readyReplicas")]
      : []),
    ...checkSelector(object),
    ...checkTemplate(object, "spec.template", ["Always"]),
  ];
}

export const REPLICA_SET: Strategy = {
  desiredState: specOf,
  check: (object, old) => [...checkReplicated(object), ...checkUnchanged(object, old, ["spec.selector"])],
};

export const DEPLOYMENT: Strategy = {
  ...REPLICA_SET,
  // Annotations count because they are copied to the ReplicaSets.
  desiredState: ({ spec, metadata }) => [spec, metadata.annotations],
  keptByStatus: [["metadata", "labels"]],
};

export const DAEMON_SET: Strategy = {
  ...REPLICA_SET,
  prepare(object, old) {
    const isSame = isEqual(valueAt(object, "spec.template"), valueAt(old, "spec.template"));
    setAt(
      object,
      TEMPLATE_GENERATION,
      String(Number(fieldAt(old, TEMPLATE_GENERATION) ?? 0) + (isSame ? 0 : 1)),
    );
  },
  prepareStatus: (object, old) => setAt(object, TEMPLATE_GENERATION, fieldAt(old, TEMPLATE_GENERATION)),
};

const STATEFUL_SET_MUTABLE = [
  "replicas",
  "ordinals",
  "template",
  "updateStrategy",
  "revisionHistoryLimit",
  "persistentVolumeClaimRetentionPolicy",
  "minReadySeconds",
];

export const STATEFUL_SET: Strategy = {
  desiredState: specOf,
  check: (object, old) => [
    ...checkReplicated(object),
    ...checkOnlyChanged(object, old, STATEFUL_SET_MUTABLE),
  ],
};

const JOB_POLICIES = ["OnFailure", "Never"];

export const JOB: Strategy = {
  desiredState: specOf,
  propagation: "Orphan",
  prepare(job, old) {
    if (old !== undefined || valueAt(job, "spec.manualSelector")) return;
    const { name, uid, labels } = job.metadata;
    const path = ["spec", "template", "metadata", "labels"];
    const own = fieldAt(job, path);
    const generated = { "controller-uid": uid, "job-name": name };
    const prefixed = Object.entries(generated).map(([key, value]) => [`batch.kubernetes.io/${key}`, value]);
    const merged = { ...generated, ...Object.fromEntries(prefixed), ...(own as Labels) } as Labels;
    setAt(job, path, merged);
    setAt(job, ["spec", "selector", "matchLabels", "batch.kubernetes.io/controller-uid"], uid);
    if (isEqual(labels, own)) job.metadata.labels = { ...merged };
  },
  check: (job, old) => [
    ...checkTemplate(job, "spec.template", JOB_POLICIES),
    ...checkUnchanged(job, old, ["spec.selector", "spec.completionMode"]),
    // A suspended job may still be told where to run.
    ...checkUnchanged(job, old, [
      valueAt(old, "spec.suspend") ? "spec.template.spec.containers" : "spec.template",
    ]),
  ],
};

export const CRON_JOB: Strategy = {
  desiredState: specOf,
  check: (cronJob) => checkTemplate(cronJob, "spec.jobTemplate.spec.template", JOB_POLICIES),
};

export const POD: Strategy = {
  desiredState: specOf,
  returnsDeleted: true,
  keptByStatus: [["metadata", "ownerReferences"]],
  gracePeriod(pod, requested) {
    const isRunning =
      valueAt(pod, "spec.nodeName") &&
      !["Failed", "Succeeded"].includes(valueAt(pod, "status.phase") as string);
    return isRunning ? (requested ?? (valueAt(pod, "spec.terminationGracePeriodSeconds") as number)) : 0;
  },
  prepare(pod, old, storage) {
    admitPod(pod, old, storage);
    if (old === undefined) pod["status"] = { phase: "Pending", qosClass: qosClassOf(pod) };
  },
  prepareStatus: (pod, old) =>
    fill(pod["status"] as JsonObject, { qosClass: valueAt(old, "status.qosClass") }),
  check(pod, old) {
    const faults = checkPodSpec(pod["spec"], "spec");
    if (old === undefined || isEqual(fixedPartOf(pod), fixedPartOf(old))) return faults;
    return [
      ...faults,
      forbidden("spec", `pod updates may not change fields other than images, ${POD_MUTABLE.join(", ")}`),
    ];
  },
};

const POD_MUTABLE = ["activeDeadlineSeconds", "tolerations", "schedulingGates"];

function fixedPartOf({ spec }: ApiObject): unknown {
  const fields = Object.entries(spec as JsonObject).filter(
    ([key]) => !POD_MUTABLE.includes(key) && !["containers", "initContainers"].includes(key),
  );
  return [
    Object.fromEntries(fields),
    containersOf(spec).map(([path, container]) => [path, { ...container, image: "" }]),
  ];
}

/** What the default admission plugins do to a pod. */
function admitPod(pod: ApiObject, old: ApiObject | undefined, storage: Storage): void {
  const spec = pod["spec"] as JsonObject;
  for (const policy of old === undefined ? ["limitranges", "resourcequotas"] : []) {
    if (storage.list(policy).every(({ metadata }) => metadata.namespace !== pod.metadata.namespace)) continue;
    throw notModelled(`the effect of ${policy} on pods`);
  }
  if (spec["priorityClassName"] || spec["runtimeClassName"])
    throw notModelled("a pod's priority class or runtime class");
  fill(spec, { priority: 0, preemptionPolicy: "PreemptLowerPriority" });
  const tolerations = objectsAt(spec, "tolerations");
  for (const key of ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"]) {
    const covers = (given: JsonObject): boolean =>
      (given["key"] ?? key) === key && (given["effect"] ?? "NoExecute") === "NoExecute";
    if (!tolerations.some(covers))
      tolerations.push({ key, operator: "Exists", effect: "NoExecute", tolerationSeconds: 300 });
  }
  spec["tolerations"] = tolerations;
}

function qosClassOf({ spec }: ApiObject): string {
  const pairs = containersOf(spec).flatMap(([, container]) =>
    ["cpu", "memory"].map((name) =>
      ["requests", "limits"].map((side) => valueAt(container, `resources.${side}.${name}`)),
    ),
  );
  if (pairs.flat().every((amount) => amount === undefined || amount === "0")) return "BestEffort";
  return pairs.every(([request, limit]) => limit !== undefined && request === limit)
    ? "Guaranteed"
    : "Burstable";
}
