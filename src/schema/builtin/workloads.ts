// The kinds that keep a number of pods running.
import {
  type Fault,
  forbidden,
  invalid,
  isEmpty,
  labelMatcher,
  type Labels,
  type LabelSelector,
  required,
} from "../../core/index.js";
import { isAtLeast } from "../kubernetes-version.js";
import {
  checkNotNegative,
  checkOneOf,
  checkOnlyChanged,
  checkUnchanged,
  faultIf,
  type KindRules,
} from "./checks.js";
import { type ApiObject, objectsAt, valueAt } from "./objects.js";
import { checkPodTemplate } from "./pods.js";

/** A workload's selector must select the pods that it makes. */
export function checkSelector(object: ApiObject, selector = valueAt(object, "spec.selector")): Fault[] {
  if (selector == null) return [required("spec.selector")];
  const labels = valueAt(object, "spec.template.metadata.labels") as Labels | undefined;
  try {
    if (isEmpty(selector) || labelMatcher(selector as LabelSelector)(labels)) return [];
  } catch (error) {
    return [invalid("spec.selector", selector, (error as Error).message)];
  }
  return [
    invalid("spec.template.metadata.labels", labels ?? null, "`selector` does not match template `labels`"),
  ];
}

function checkReplicated(object: ApiObject, selector = valueAt(object, "spec.selector")): Fault[] {
  const at = "spec.template.spec";
  const claims = objectsAt(object, "spec", "volumeClaimTemplates").map((each) =>
    valueAt(each, "metadata.name"),
  );
  return [
    ...checkNotNegative(object, ["spec.replicas", "spec.minReadySeconds", "spec.revisionHistoryLimit"]),
    ...faultIf(
      selector && isEmpty(selector),
      invalid("spec.selector", selector, "empty selector is invalid"),
    ),
    ...checkSelector(object, selector),
    ...checkPodTemplate(valueAt(object, "spec.template"), "spec.template", claims),
    ...checkOneOf(`${at}.restartPolicy`, valueAt(object, `${at}.restartPolicy`), ["Always"]),
    ...faultIf(
      valueAt(object, `${at}.activeDeadlineSeconds`) !== undefined,
      forbidden(`${at}.activeDeadlineSeconds`, `activeDeadlineSeconds in ${object.kind} is not supported`),
    ),
    ...checkCounts(object),
  ];
}

function checkCounts(object: ApiObject): Fault[] {
  const total = valueAt(object, "status.replicas") ?? 0;
  const parts = ["status.readyReplicas", "status.availableReplicas", "status.updatedReplicas"];
  const exceeding =
    object.kind === "DaemonSet" ? [] : parts.filter((path) => Number(valueAt(object, path)) > Number(total));
  const available = valueAt(object, "status.availableReplicas");
  return [
    ...checkNotNegative(object, ["status.replicas"]),
    ...exceeding.map((path) =>
      invalid(path, valueAt(object, path), "cannot be greater than status.replicas"),
    ),
    ...faultIf(
      Number(available) > Number(valueAt(object, "status.readyReplicas") ?? 0),
      invalid("status.availableReplicas", available, "cannot be greater than readyReplicas"),
    ),
  ];
}

function checkFixedSelector(object: ApiObject, old: ApiObject | undefined): Fault[] {
  return [...checkReplicated(object), ...checkUnchanged(object, old, ["spec.selector"])];
}

export const REPLICA_SET: KindRules = { check: checkFixedSelector };

export const DAEMON_SET: KindRules = { check: checkFixedSelector };

export const REPLICATION_CONTROLLER: KindRules = {
  check(controller) {
    const matchLabels = valueAt(controller, "spec.selector");
    if (valueAt(controller, "spec.template") === undefined) return [required("spec.template")];
    return checkReplicated(controller, matchLabels && { matchLabels });
  },
};

export const DEPLOYMENT: KindRules = {
  check: (deployment, old) => [...checkFixedSelector(deployment, old), ...checkStrategy(deployment)],
};

function checkStrategy(deployment: ApiObject): Fault[] {
  const path = "spec.strategy.rollingUpdate";
  const limits = valueAt(deployment, path);
  if (valueAt(deployment, "spec.strategy.type") === "Recreate")
    return faultIf(limits, forbidden(path, "may not be specified when strategy `type` is 'Recreate'"));
  const [unavailable, surge] = [valueAt(limits, "maxUnavailable"), valueAt(limits, "maxSurge")];
  return faultIf(
    [unavailable, surge].every((limit) => limit === 0 || limit === "0%"),
    invalid(`${path}.maxUnavailable`, unavailable, "may not be 0 when `maxSurge` is 0"),
  );
}

const STATEFUL_SET_MUTABLE = [
  "replicas",
  "ordinals",
  "template",
  "updateStrategy",
  "revisionHistoryLimit",
  "persistentVolumeClaimRetentionPolicy",
  "minReadySeconds",
];

const STATEFUL_SET_FIXED = [
  "spec.selector",
  "spec.volumeClaimTemplates",
  "spec.serviceName",
  "spec.podManagementPolicy",
];

export const STATEFUL_SET: KindRules = {
  check: (set, old, kubernetes) => [
    ...checkReplicated(set),
    ...(isAtLeast(kubernetes, "1.37")
      ? checkUnchanged(set, old, STATEFUL_SET_FIXED)
      : checkOnlyChanged(set, old, STATEFUL_SET_MUTABLE)),
  ],
};
