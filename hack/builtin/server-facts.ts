// What kube-apiserver knows of its kinds and k8s.io/api does not say. test/kinds/server.test.ts checks
// every entry against a real server.
import type { Method } from "../../src/generator/sources/model.js";
import type { SnapshotKind } from "../../src/schema/builtin/snapshot-format.js";
import { subresourceMethod } from "../../src/generator/sources/builtin/methods.js";
import type { History } from "../../src/schema/builtin/history.js";

export interface KindFacts {
  shortNames?: string[];
  categories?: string[];
  selectableFields?: string[];
  /** Discovery's verbs, where `+genclient` says otherwise. */
  verbs?: string[];
  /** The subresources that client-go reaches through hand-written expansions. */
  methods?: Method[];
}

/** By type id: the kinds that no server serves, though they have a client and no date of removal. */
export const NEVER_SERVED: RegExp = /\/(?:imagepolicy|node|rbac)\/v1alpha1\.|\/v1alpha1\.PriorityClass$/;

/** Served, though client-go has no client for them. */
export const UNMARKED_KINDS: Readonly<Record<string, readonly SnapshotKind[]>> = {
  "k8s.io/api/core/v1": [
    { kind: "Binding", plural: "bindings", scope: "Namespaced", subresources: {}, verbs: ["create"] },
  ],
};

const ALL = ["all"];
const EXTENSIONS = ["api-extensions"];

const referenceFields = (field: string): string[] =>
  ["kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath"].map(
    (name) => `${field}.${name}`,
  );

/** By `<group>/<Kind>`, for every version. */
export const FACTS: History<KindFacts> = {
  "/ComponentStatus": { shortNames: ["cs"], verbs: ["get", "list"] },
  "/ConfigMap": { shortNames: ["cm"] },
  "/Endpoints": { shortNames: ["ep"] },
  "/Event": {
    shortNames: ["ev"],
    selectableFields: [
      ...referenceFields("involvedObject"),
      "reason",
      "reportingComponent",
      "source",
      "type",
    ],
  },
  "/LimitRange": { shortNames: ["limits"] },
  "/Namespace": {
    shortNames: ["ns"],
    selectableFields: ["status.phase"],
    methods: [subresourceMethod("update", "finalize")],
  },
  "/Node": { shortNames: ["no"], selectableFields: ["spec.unschedulable"] },
  "/PersistentVolume": { shortNames: ["pv"] },
  "/PersistentVolumeClaim": { shortNames: ["pvc"] },
  "/Pod": {
    shortNames: ["po"],
    categories: ALL,
    selectableFields: [
      "spec.hostNetwork",
      "spec.nodeName",
      "spec.restartPolicy",
      "spec.schedulerName",
      "spec.serviceAccountName",
      "status.nominatedNodeName",
      "status.phase",
      "status.podIP",
    ],
    methods: [
      subresourceMethod("create", "binding", {
        input: { type: "k8s.io/api/core/v1.Binding", typeMeta: { apiVersion: "v1", kind: "Binding" } },
      }),
      subresourceMethod("create", "eviction", {
        input: {
          type: "k8s.io/api/policy/v1.Eviction",
          typeMeta: { apiVersion: "policy/v1", kind: "Eviction" },
        },
      }),
      subresourceMethod("stream", "log"),
    ],
  },
  "/ReplicationController": { shortNames: ["rc"], categories: ALL, selectableFields: ["status.replicas"] },
  "/ResourceQuota": { shortNames: ["quota"] },
  "/Secret": { selectableFields: ["type"] },
  "/Service": {
    shortNames: ["svc"],
    categories: ALL,
    selectableFields: ["spec.clusterIP", "spec.type"],
    verbs: ["create", "get", "list", "watch", "update", "patch", "delete", "deletecollection"],
  },
  "/ServiceAccount": { shortNames: ["sa"] },
  "admissionregistration.k8s.io/MutatingAdmissionPolicy": { categories: EXTENSIONS },
  "admissionregistration.k8s.io/MutatingAdmissionPolicyBinding": { categories: EXTENSIONS },
  "admissionregistration.k8s.io/MutatingWebhookConfiguration": { categories: EXTENSIONS },
  "admissionregistration.k8s.io/ValidatingAdmissionPolicy": { categories: EXTENSIONS },
  "admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding": { categories: EXTENSIONS },
  "admissionregistration.k8s.io/ValidatingWebhookConfiguration": { categories: EXTENSIONS },
  "apiextensions.k8s.io/CustomResourceDefinition": { shortNames: ["crd", "crds"], categories: EXTENSIONS },
  "apiregistration.k8s.io/APIService": { categories: EXTENSIONS },
  "apps/DaemonSet": { shortNames: ["ds"], categories: ALL },
  "apps/Deployment": { shortNames: ["deploy"], categories: ALL },
  "apps/ReplicaSet": { shortNames: ["rs"], categories: ALL },
  "apps/StatefulSet": { shortNames: ["sts"], categories: ALL },
  "autoscaling/HorizontalPodAutoscaler": { shortNames: ["hpa"], categories: ALL },
  "batch/CronJob": { shortNames: ["cj"], categories: ALL },
  "batch/Job": { categories: ALL, selectableFields: ["status.successful"] },
  "certificates.k8s.io/CertificateSigningRequest": {
    shortNames: ["csr"],
    selectableFields: ["spec.signerName"],
  },
  "certificates.k8s.io/ClusterTrustBundle": { selectableFields: ["spec.signerName"] },
  "certificates.k8s.io/PodCertificateRequest": {
    selectableFields: ["spec.nodeName", "spec.podName", "spec.signerName"],
  },
  "events.k8s.io/Event": {
    shortNames: ["ev"],
    selectableFields: [...referenceFields("regarding"), "reason", "reportingController", "type"],
  },
  "networking.k8s.io/IPAddress": { shortNames: ["ip"] },
  "networking.k8s.io/Ingress": { shortNames: ["ing"] },
  "networking.k8s.io/NetworkPolicy": { shortNames: ["netpol"] },
  "policy/PodDisruptionBudget": { shortNames: ["pdb"] },
  "resource.k8s.io/ResourceSlice@..1.36": { selectableFields: ["spec.driver", "spec.nodeName"] },
  "resource.k8s.io/ResourceSlice@1.37..": {
    selectableFields: ["spec.driver", "spec.nodeName", "spec.pool.name"],
  },
  "scheduling.k8s.io/PriorityClass": { shortNames: ["pc"] },
  "storage.k8s.io/StorageClass": { shortNames: ["sc"] },
  "storage.k8s.io/VolumeAttributesClass": { shortNames: ["vac"] },
};
