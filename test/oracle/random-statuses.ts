// Objects in every state that kstatus tells apart. Most fields are as in a ready object, so that each rule is reached.
import type { Random } from "../support/random.js";

export const KINDS = [
  ...["ConfigMap", "Namespace", "PersistentVolumeClaim", "Pod", "Secret", "Service"].map((kind) => [
    "v1",
    kind,
  ]),
  ...["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"].map((kind) => ["apps/v1", kind]),
  ...["DaemonSet", "Deployment", "ReplicaSet"].map((kind) => ["extensions/v1beta1", kind]),
  ["batch/v1", "CronJob"],
  ["batch/v1", "Job"],
  ["policy/v1", "PodDisruptionBudget"],
  ["apiextensions.k8s.io/v1", "CustomResourceDefinition"],
  ["farm.example.com/v1", "Manor"],
  ["farm.example.com/v1", "Deployment"],
].map(([apiVersion, kind]) => ({ apiVersion, kind }));

const COUNTS = [
  [
    "replicas",
    "readyReplicas",
    "availableReplicas",
    "updatedReplicas",
    "currentReplicas",
    "fullyLabeledReplicas",
  ],
  [
    "desiredNumberScheduled",
    "currentNumberScheduled",
    "updatedNumberScheduled",
    "numberAvailable",
    "numberReady",
  ],
].flat();

/** Each type, how often it appears, and its reasons. */
const CONDITIONS: [string, number, string[]][] = [
  ["Reconciling", 0.05, ["Working"]],
  ["Stalled", 0.05, ["Stuck"]],
  ["Ready", 0.5, ["Fine"]],
  ["Available", 0.9, ["MinimumReplicasAvailable"]],
  [
    "Progressing",
    0.9,
    ["NewReplicaSetAvailable", "NewReplicaSetAvailable", "Updated", "ProgressDeadlineExceeded"],
  ],
  ["ReplicaFailure", 0.1, ["FailedCreate"]],
  ["Complete", 0.3, ["CompletionsReached"]],
  ["Failed", 0.3, ["BackoffLimitExceeded"]],
  ["PodScheduled", 0.8, ["Unschedulable", "SchedulingGated"]],
  ["NamesAccepted", 0.7, ["NoConflicts"]],
  ["Established", 0.7, ["Installing", "NotAccepted"]],
];

export function randomObject(random: Random, kind: object): object {
  const mostly = <T>(usual: T, ...others: unknown[]) => (random.chance(0.9) ? usual : random.pick(others));
  const replicas = random.below(4);
  const conditions = random
    .some(CONDITIONS, 1)
    .filter(([, chance]) => random.chance(chance))
    .map(([type, , reasons]) => ({
      type,
      status: random.pick(["True", "True", "True", "False", mostly("False", "Unknown", "true", undefined)]),
      reason: mostly(random.pick(reasons), undefined),
    }));
  const container = (name: string) => ({
    name,
    state: random.pick([
      { running: {} },
      { waiting: { reason: random.pick(["CrashLoopBackOff", "Creating"]) } },
    ]),
  });
  const status = {
    ...Object.fromEntries(COUNTS.map((field) => [field, mostly(replicas, undefined, 0, 1, 2, 3, 4, "1")])),
    observedGeneration: mostly(2, undefined, undefined, 1, 3, "2"),
    conditions: mostly(conditions, undefined, null, [], {}, ["Ready"], [{ type: "Ready", status: true }]),
    currentRevision: mostly("b", "a", undefined),
    updateRevision: mostly("b", undefined),
    phase: mostly(random.pick(["Pending", "Running", "Bound"]), "Succeeded", "Failed", "Unknown", undefined),
    containerStatuses: mostly(random.some(["app", "proxy"]).map(container), undefined),
    startTime: random.pick([undefined, "2020-01-01T00:00:00Z"]),
  };
  return JSON.parse(
    JSON.stringify({
      ...kind,
      metadata: {
        name: "web",
        generation: mostly(2, undefined),
        creationTimestamp: random.pick(["2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z", undefined]),
        deletionTimestamp: random.chance(0.02) ? "2020-01-01T00:00:00Z" : undefined,
      },
      spec: {
        replicas: mostly(replicas, undefined),
        progressDeadlineSeconds: mostly(600, undefined, 2 ** 31 - 1),
        updateStrategy: {
          type: mostly("RollingUpdate", "OnDelete"),
          rollingUpdate: random.pick([undefined, { partition: random.below(3) }]),
        },
        type: random.pick(["ClusterIP", "LoadBalancer", undefined]),
        clusterIP: random.pick(["10.0.0.1", "", undefined]),
      },
      status: random.chance(0.97) ? status : random.pick([undefined, null, {}, "fine"]),
    }),
  );
}
