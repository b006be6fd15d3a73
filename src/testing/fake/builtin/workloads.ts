import { fieldAt, isEqual, type JsonObject } from "../../../core/index.js";
import {
  type ApiObject,
  containersOf,
  fill,
  objectsAt,
  setAt,
  TEMPLATE_GENERATION,
  valueAt,
} from "../../../schema/index.js";
import { notModelled } from "../status.js";
import type { Storage } from "../storage.js";
import type { Strategy } from "../strategy.js";

export const specOf = ({ spec }: ApiObject): unknown => spec;

export const DEPLOYMENT: Strategy = {
  // Annotations count because they are copied to the ReplicaSets.
  desiredState: ({ spec, metadata }) => [spec, metadata.annotations],
  keptByStatus: [["metadata", "labels"]],
};

export const DAEMON_SET: Strategy = {
  desiredState: specOf,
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
};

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
