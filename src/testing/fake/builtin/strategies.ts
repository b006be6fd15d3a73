import type { KindDescriptor } from "../../../core/index.js";
import {
  type ApiObject,
  isAtLeast,
  type KubernetesVersion,
  rulesOf,
  setAt,
  valueAt,
} from "../../../schema/index.js";
import { CUSTOM_RESOURCE_DEFINITION } from "../crds/strategy.js";
import { qualified } from "../status.js";
import type { Strategy } from "../strategy.js";
import { SERVICE } from "./services.js";
import { DAEMON_SET, DEPLOYMENT, POD, specOf } from "./workloads.js";

const STRATEGIES: Readonly<Record<string, Strategy>> = {
  "apiservices.apiregistration.k8s.io": { unmodelled: "API aggregation" },
  "clusterrolebindings.rbac.authorization.k8s.io": { createOnUpdate: true },
  "clusterroles.rbac.authorization.k8s.io": { createOnUpdate: true },
  "clustertrustbundles.certificates.k8s.io": { unconditionalUpdate: false },
  "cronjobs.batch": { desiredState: specOf },
  "customresourcedefinitions.apiextensions.k8s.io": CUSTOM_RESOURCE_DEFINITION,
  "daemonsets.apps": DAEMON_SET,
  "deployments.apps": DEPLOYMENT,
  "devicetaintrules.resource.k8s.io": { desiredState: specOf, unconditionalUpdate: false },
  endpoints: { createOnUpdate: true },
  "endpointslices.discovery.k8s.io": {
    desiredState: ({ metadata, ...rest }) => [rest, metadata.labels],
  },
  events: { createOnUpdate: true, propagation: "none" },
  "events.events.k8s.io": { createOnUpdate: true, propagation: "none" },
  "ingressclasses.networking.k8s.io": { desiredState: specOf },
  "ingresses.networking.k8s.io": { desiredState: specOf },
  "jobs.batch": { desiredState: specOf, propagation: "Orphan" },
  "leases.coordination.k8s.io": { createOnUpdate: true, unconditionalUpdate: false },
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
  },
  persistentvolumes: { returnsDeleted: true, prepare: protect("kubernetes.io/pv-protection") },
  "podcertificaterequests.certificates.k8s.io": { unconditionalUpdate: false },
  "poddisruptionbudgets.policy": { desiredState: specOf, unconditionalUpdate: false },
  pods: POD,
  podtemplates: { desiredState: ({ template }) => template, returnsDeleted: true },
  "priorityclasses.scheduling.k8s.io": { desiredState: () => undefined },
  "replicasets.apps": { desiredState: specOf },
  replicationcontrollers: { desiredState: specOf, propagation: "Orphan" },
  resourcequotas: { returnsDeleted: true },
  "rolebindings.rbac.authorization.k8s.io": { createOnUpdate: true },
  "roles.rbac.authorization.k8s.io": { createOnUpdate: true },
  serviceaccounts: { returnsDeleted: true },
  services: SERVICE,
  "statefulsets.apps": { desiredState: specOf },
  "storageclasses.storage.k8s.io": { returnsDeleted: true },
  "storageversionmigrations.storagemigration.k8s.io": { unconditionalUpdate: false },
};

export function builtinStrategy(descriptor: KindDescriptor, kubernetes: KubernetesVersion): Strategy {
  const { group, plural } = descriptor;
  if (group === "admissionregistration.k8s.io") return { unmodelled: "admission webhooks and policies" };
  const { prepare } = rulesOf(descriptor) ?? {};
  const hasGeneration = plural === "horizontalpodautoscalers" && isAtLeast(kubernetes, "1.37");
  return {
    unconditionalUpdate: true,
    ...(prepare && { prepare }),
    ...(hasGeneration && { desiredState: specOf }),
    ...STRATEGIES[qualified(plural, group)],
  };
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
