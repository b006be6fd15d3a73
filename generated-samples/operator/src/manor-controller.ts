import { type Controller, generationChanged, type Manager, type Reconciler } from "kgen/controller";
import { type Cached, formatLabelSelector, isInvalid } from "kgen/runtime";
import { Deployment, type DeploymentTypes } from "../gen/apps/v1/index.js";
import { Service } from "../gen/core/v1/index.js";
import { Manor, type ManorTypes } from "../gen/farm.example.com/v1/index.js";
import { deploymentFor, dropStrayPorts, labelsFor, serviceFor } from "./children.js";

// +kubebuilder:rbac:groups=farm.example.com,resources=manors,verbs=get;list;watch
// +kubebuilder:rbac:groups=farm.example.com,resources=manors/status,verbs=patch
// +kubebuilder:rbac:groups=farm.example.com,resources=manors/finalizers,verbs=update
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups=core,resources=services,verbs=get;list;watch;create;patch

export function addManorController(manager: Manager): Controller {
  return manager
    .controller({ concurrency: 8 })
    .for(Manor, { predicate: generationChanged })
    .owns(Deployment)
    .owns(Service)
    .reconcile(reconcileManor);
}

const reconcileManor: Reconciler<ManorTypes> = async (manor, context) => {
  const { apply, applyStatus, condition, event } = context;
  // The garbage collector is removing the children, and must not find them restored.
  if (manor.metadata.deletionTimestamp) return;
  const { generation: observedGeneration } = manor.metadata;

  try {
    const deployment = await apply(Deployment, deploymentFor(manor));
    await dropStrayPorts(manor, context);
    await apply(Service, serviceFor(manor));

    const { replicas = 0, readyReplicas = 0 } = deployment.status ?? {};
    const isAvailable = isRolledOut(deployment, manor.spec.size);
    await applyStatus({
      observedGeneration,
      replicas,
      readyReplicas,
      selector: formatLabelSelector(labelsFor(manor)),
      conditions: [
        condition({ type: "Reconciled", status: true, reason: "Applied" }),
        condition({
          type: "Available",
          status: isAvailable,
          reason: isAvailable ? "RolledOut" : "RollingOut",
          message: `${readyReplicas} of ${manor.spec.size} replicas are ready`,
        }),
      ],
    });
    if (manor.status?.observedGeneration !== observedGeneration) {
      event("Normal", "Applied", `Applied generation ${observedGeneration}`);
    }
  } catch (error) {
    // Only the Manor's author can mend this, and they do not read the operator's log.
    if (isInvalid(error)) {
      event("Warning", "Refused", error.message);
      const conditions = [
        condition({ type: "Reconciled", status: false, reason: "Refused", message: error.message }),
        condition({ type: "Available", status: "Unknown", reason: "Refused" }),
      ];
      await applyStatus({ ...manor.status, observedGeneration, conditions });
    }
    throw error;
  }
};

function isRolledOut({ metadata, status }: Cached<DeploymentTypes>, size: number): boolean {
  const { observedGeneration, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status ?? {};
  const counts = [replicas, updatedReplicas, availableReplicas];
  return observedGeneration === metadata.generation && counts.every((count) => count === size);
}
