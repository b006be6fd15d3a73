import { conditionOf, setCondition } from "../conditions.js";
import type { Strategy } from "../strategy.js";
import { CLEANUP_FINALIZER } from "./crd.js";

export const CUSTOM_RESOURCE_DEFINITION: Strategy = {
  desiredState: ({ spec }) => spec,
  unconditionalUpdate: false,
  propagation: "none",
  beginDeletion(crd) {
    if (conditionOf(crd, "Terminating")) return;
    const { metadata } = crd;
    metadata.finalizers = [...new Set([...(metadata.finalizers ?? []), CLEANUP_FINALIZER])];
    const message = "CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon";
    const condition = {
      type: "Terminating",
      status: "True",
      reason: "InstanceDeletionPending",
      message,
    } as const;
    setCondition(crd, condition, metadata.deletionTimestamp!);
  },
};
