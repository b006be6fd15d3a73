// When the built-in kinds are ready. They predate the conditions that say so for other kinds.
import { fieldAt } from "../../core/index.js";
import {
  conditionsOf,
  current,
  describeCondition,
  failed,
  inProgress,
  integerAt,
  type ObjectStatus,
  textAt,
  trueCondition,
} from "./status-fields.js";

/** How long after its creation a pod may be unschedulable without having failed. */
const SCHEDULING_MS = 15_000;
/** The largest int32 stands for no deadline, and the controller then sets no Progressing condition. */
const NO_PROGRESS_DEADLINE = 2_147_483_647;

export const BUILTIN_RULES: Readonly<Record<string, (object: object) => ObjectStatus>> = {
  ConfigMap: exists,
  PersistentVolumeClaim: claim,
  Pod: pod,
  Secret: exists,
  Service: service,
  "CronJob.batch": exists,
  "CustomResourceDefinition.apiextensions.k8s.io": crd,
  "DaemonSet.apps": daemonSet,
  "DaemonSet.extensions": daemonSet,
  "Deployment.apps": deployment,
  "Deployment.extensions": deployment,
  "Job.batch": job,
  "PodDisruptionBudget.policy": exists,
  "ReplicaSet.apps": replicaSet,
  "ReplicaSet.extensions": replicaSet,
  "StatefulSet.apps": statefulSet,
};

function exists(): ObjectStatus {
  return current("it exists");
}

const countOf = (object: object, field: string): number => integerAt(object, `status.${field}`) ?? 0;
const replicasOf = (object: object): number => integerAt(object, "spec.replicas") ?? 1;

/** Reports the first count that is too low. `fields` has each field of the status, and what it says of a pod. */
function shortfall(object: object, wanted: number, fields: Record<string, string>): ObjectStatus | undefined {
  const [field, state] = Object.entries(fields).find(([name]) => countOf(object, name) < wanted) ?? [];
  return field ? inProgress(`${countOf(object, field)} of ${wanted} pods are ${state}`) : undefined;
}

function surplus(object: object): ObjectStatus | undefined {
  const [count, wanted] = [countOf(object, "replicas"), replicasOf(object)];
  return count > wanted ? inProgress(`it has ${count} pods, and should have ${wanted}`) : undefined;
}

function allReady(wanted: number): ObjectStatus {
  return current(`${wanted} of ${wanted} pods are ready`);
}

function deployment(object: object): ObjectStatus {
  const progress = conditionsOf(object).filter(({ type }) => type === "Progressing");
  const overdue = progress.find(({ reason }) => reason === "ProgressDeadlineExceeded");
  if (overdue) return failed(describeCondition(overdue));
  const wanted = replicasOf(object);
  const isRolledOut =
    (integerAt(object, "spec.progressDeadlineSeconds") ?? NO_PROGRESS_DEADLINE) === NO_PROGRESS_DEADLINE ||
    progress.some(({ status, reason }) => status === "True" && reason === "NewReplicaSetAvailable");
  const pending =
    shortfall(object, wanted, { replicas: "created", updatedReplicas: "updated" }) ??
    surplus(object) ??
    shortfall(object, countOf(object, "updatedReplicas"), { availableReplicas: "available" }) ??
    shortfall(object, wanted, { readyReplicas: "ready" });
  if (pending) return pending;
  if (!isRolledOut) return inProgress("its newest ReplicaSet is not available yet");
  return trueCondition(object, "Available") ? allReady(wanted) : inProgress("it is not Available yet");
}

function replicaSet(object: object): ObjectStatus {
  const failure = trueCondition(object, "ReplicaFailure");
  if (failure) return inProgress(describeCondition(failure));
  const wanted = replicasOf(object);
  const counts = { fullyLabeledReplicas: "created", availableReplicas: "available", readyReplicas: "ready" };
  return shortfall(object, wanted, counts) ?? surplus(object) ?? allReady(wanted);
}

function statefulSet(object: object): ObjectStatus {
  if (textAt(object, "spec.updateStrategy.type") === "OnDelete")
    return current("its pods are updated only when they are deleted");
  const wanted = replicasOf(object);
  const pending =
    shortfall(object, wanted, { replicas: "created", readyReplicas: "ready" }) ?? surplus(object);
  if (pending) return pending;
  const partition = integerAt(object, "spec.updateStrategy.rollingUpdate.partition");
  if (partition !== undefined)
    return shortfall(object, wanted - partition, { updatedReplicas: "updated" }) ?? allReady(wanted);
  if (textAt(object, "status.currentRevision") !== textAt(object, "status.updateRevision"))
    return inProgress("its newest revision is not rolled out yet");
  return shortfall(object, wanted, { currentReplicas: "at its revision" }) ?? allReady(wanted);
}

function daemonSet(object: object): ObjectStatus {
  const wanted = integerAt(object, "status.desiredNumberScheduled");
  const generations = ["metadata.generation", "status.observedGeneration"];
  if (wanted === undefined || generations.some((path) => integerAt(object, path) === undefined))
    return inProgress("its controller has not seen it yet");
  const counts = {
    currentNumberScheduled: "scheduled",
    updatedNumberScheduled: "updated",
    numberAvailable: "available",
    numberReady: "ready",
  };
  return shortfall(object, wanted, counts) ?? allReady(wanted);
}

function job(object: object): ObjectStatus {
  const end = trueCondition(object, "Complete", "Failed");
  if (end) return (end.type === "Failed" ? failed : current)(describeCondition(end));
  return textAt(object, "status.startTime") ? current("it is running") : inProgress("it has not started");
}

function pod(object: object): ObjectStatus {
  const phase = textAt(object, "status.phase");
  if (phase === "Succeeded" || phase === "Failed") return current(`it has ended in the phase ${phase}`);
  if (phase === "Running") return runningPod(object);
  const scheduling = conditionsOf(object).find(
    ({ type, status }) => type === "PodScheduled" && status === "False",
  );
  if (phase !== "Pending" || scheduling?.reason !== "Unschedulable")
    return inProgress(`its phase is ${phase || "not set"}`);
  return (schedulingMsLeft(object) > 0 ? inProgress : failed)(describeCondition(scheduling));
}

/** When this has passed, a pod's status may change although the pod does not. */
export function schedulingMsLeft(object: object): number {
  return Date.parse(textAt(object, "metadata.creationTimestamp")) + SCHEDULING_MS - Date.now();
}

function runningPod(object: object): ObjectStatus {
  if (trueCondition(object, "Ready")) return current("it is running and ready");
  const containers = fieldAt(object, ["status", "containerStatuses"]);
  const crashing = (Array.isArray(containers) ? containers : [])
    .filter((container) => textAt(container, "state.waiting.reason") === "CrashLoopBackOff")
    .map((container) => textAt(container, "name"));
  if (crashing.length > 0) return failed(`containers are in CrashLoopBackOff: ${crashing.join(", ")}`);
  return inProgress("it is running, but not ready");
}

function claim(object: object): ObjectStatus {
  const phase = textAt(object, "status.phase");
  return phase === "Bound" ? current("it is bound") : inProgress(`it is ${phase || "new"}, and not Bound`);
}

function service(object: object): ObjectStatus {
  const lacksAddress = textAt(object, "spec.type") === "LoadBalancer" && !textAt(object, "spec.clusterIP");
  return lacksAddress ? inProgress("it has no cluster IP yet") : exists();
}

function crd(object: object): ObjectStatus {
  for (const condition of conditionsOf(object)) {
    const { type, status, reason } = condition;
    if (type === "Established" && status === "True") return current("it is established");
    if (
      status === "False" &&
      (type === "NamesAccepted" || (type === "Established" && reason !== "Installing"))
    )
      return failed(describeCondition(condition));
  }
  return inProgress("it is not established yet");
}
