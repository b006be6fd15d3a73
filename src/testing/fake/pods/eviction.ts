import { deepCopy, fieldOf, isObject, labelMatcher, type LabelSelector } from "../../../core/index.js";
import type { ApiError } from "../../../runtime/index.js";
import { isAtLeast, type KubernetesVersion, valueAt } from "../../../schema/index.js";
import { type Call, getStored, isDryRun, type WholeReply } from "../call.js";
import { conditionOf, type NewCondition, setCondition } from "../conditions.js";
import { ControllerClient } from "../controllers/controller.js";
import { checkPreconditions, type DeleteOptions, deleteOne } from "../deletion.js";
import { type ApiObject, setAt, timestamp } from "../objects.js";
import { failure, refused, unclassified } from "../status.js";
import { store } from "../writes.js";

const BUDGETS = "poddisruptionbudgets.policy";
/** The disruption controller does not count these, so to evict one costs nothing. */
const UNCOUNTED_PHASES = ["Pending", "Succeeded", "Failed"];

/** Deletes a pod, if its PodDisruptionBudget allows it. */
export async function evict(call: Call): Promise<WholeReply> {
  const { body, name } = call;
  if (!isObject(body) || (body["kind"] ?? "Eviction") !== "Eviction")
    throw failure(400, "the body is not an Eviction");
  if (valueAt(body, "metadata.name") !== name)
    throw failure(400, "name in URL does not match name in Eviction object");
  const options = (fieldOf(body, "deleteOptions") ?? {}) as DeleteOptions;
  const dryRun = isDryRun(call) || Boolean(options.dryRun?.length);
  const pod = getStored(call);
  const budget = budgetCharged(call, pod);
  if (budget !== undefined) await charge(call, budget, dryRun);
  checkPreconditions(call, pod, options);
  if (!dryRun) markDisrupted(call);
  // The server deletes the pod itself, so no webhook for deletes hears of it.
  await deleteOne({ ...call, body: { ...options, preconditions: undefined, dryRun: dryRun ? ["All"] : [] } });
  return {
    code: 201,
    body: { kind: "Status", apiVersion: "v1", metadata: {}, status: "Success", code: 201 },
  };
}

/** The budget that must pay for the eviction, if any. */
function budgetCharged({ storage, namespace }: Call, pod: ApiObject): ApiObject | undefined {
  if (pod.metadata.deletionTimestamp || UNCOUNTED_PHASES.includes(valueAt(pod, "status.phase") as string))
    return undefined;
  const [budget, another] = storage
    .list(BUDGETS)
    .filter((each) => each.metadata.namespace === namespace && selects(each, pod));
  if (another)
    throw unclassified(
      "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.",
    );
  if (budget === undefined || conditionOf(pod, "Ready")?.["status"] === "True") return budget;
  const [healthy, desired] = [countOf(budget, "currentHealthy"), countOf(budget, "desiredHealthy")];
  const isFree =
    valueAt(budget, "spec.unhealthyPodEvictionPolicy") === "AlwaysAllow" ||
    (desired > 0 && healthy >= desired);
  return isFree ? undefined : budget;
}

/** An empty selector selects every pod, and an absent one none. */
function selects(budget: ApiObject, pod: ApiObject): boolean {
  const selector = valueAt(budget, "spec.selector") as LabelSelector | undefined;
  return selector !== undefined && labelMatcher(selector)(pod.metadata.labels);
}

function countOf(budget: ApiObject, field: string): number {
  return Number(valueAt(budget, `status.${field}`) ?? 0);
}

async function charge(call: Call, budget: ApiObject, dryRun: boolean): Promise<void> {
  const { name = "", generation = 0 } = budget.metadata;
  const [allowed, observedGeneration] = [
    countOf(budget, "disruptionsAllowed"),
    countOf(budget, "observedGeneration"),
  ];
  if (observedGeneration < generation)
    throw overBudget(`${name} is still being processed by the server.`, 10);
  if (allowed < 0) throw overdrawn(budget, call.kubernetes);
  if (allowed === 0) throw overBudget(`${name} ${whyNoneIsAllowed(budget, call.kubernetes)}`);
  if (dryRun) return;
  const now = timestamp(call.clock);
  const spend = (draft: ApiObject): void => {
    setAt(draft, ["status", "disruptionsAllowed"], allowed - 1);
    setAt(draft, ["status", "disruptedPods", call.name], now);
    if (allowed > 1) return;
    const condition = {
      type: "DisruptionAllowed",
      status: "False",
      reason: "InsufficientPods",
      message: "",
    } as const;
    setCondition(draft, { ...condition, observedGeneration }, now);
  };
  await new ControllerClient(call, call.signal, "kube-apiserver", "system:apiserver").edit(
    BUDGETS,
    budget,
    spend,
    "status",
  );
}

const CLOSED = "does not allow evicting pods currently";

function whyNoneIsAllowed(budget: ApiObject, kubernetes: KubernetesVersion): string {
  const [desired, healthy] = [countOf(budget, "desiredHealthy"), countOf(budget, "currentHealthy")];
  const shortage = `needs ${desired} healthy pods and has ${healthy} currently`;
  if (!isAtLeast(kubernetes, "1.35")) return shortage;
  const { status, reason, message } = (conditionOf(budget, "DisruptionAllowed") ??
    {}) as Partial<NewCondition>;
  const isExplained = status === "False" && Boolean(message);
  if (isExplained && reason === "SyncFailed") return `${CLOSED} because it failed sync: ${message}`;
  if (healthy <= desired) return shortage;
  return isExplained ? `${CLOSED} (${reason}): ${message}` : CLOSED;
}

function causesOf(text: string): { reason: string; message: string }[] {
  return [{ reason: "DisruptionBudget", message: `The disruption budget ${text}` }];
}

function overdrawn({ kind, metadata: { name = "" } }: ApiObject, kubernetes: KubernetesVersion): ApiError {
  const cause = "pdb disruptions allowed is negative";
  const error = refused({ group: "policy", kind, plural: "poddisruptionbudget" }, name, cause);
  if (isAtLeast(kubernetes, "1.37")) error.status.details!.causes = causesOf(`${name} ${CLOSED}: ${cause}`);
  return error;
}

function overBudget(cause: string, retryAfterSeconds?: number): ApiError {
  const causes = causesOf(cause);
  return failure(429, "Cannot evict pod as it would violate the pod's disruption budget.", {
    details: { causes, ...(retryAfterSeconds && { retryAfterSeconds }) },
  });
}

function markDisrupted(call: Call): void {
  const stored = getStored(call);
  const pod = deepCopy(stored) as ApiObject;
  const condition = { reason: "EvictionByEvictionAPI", message: "Eviction API: evicting" };
  setCondition(pod, { type: "DisruptionTarget", status: "True", ...condition }, timestamp(call.clock));
  store(call, pod, stored);
}
