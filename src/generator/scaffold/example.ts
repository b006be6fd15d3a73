// A small object of a kind, for a generated test to start from.
import { Diagnostics } from "../common/diagnostics.js";
import { objectOf } from "../common/sample-values.js";
import { structuralSchema } from "../emit/crd/structural.js";
import { propertyKey } from "../emit/literals.js";
import { parseDocuments } from "../sources/documents/parse.js";
import type { Kind, Model, Schema } from "../sources/model.js";
import { readSample, shortGroupOf } from "./apis.js";
import type { Project } from "./project.js";

const HEADER = new Set(["apiVersion", "kind", "metadata", "status"]);

const POD_SPEC = { containers: [{ name: "app", image: "nginx" }] };
const POD_TEMPLATE = { metadata: { labels: { app: "sample" } }, spec: POD_SPEC };
const WORKLOAD = { spec: { selector: { matchLabels: { app: "sample" } }, template: POD_TEMPLATE } };
const JOB = { spec: { template: { spec: { ...POD_SPEC, restartPolicy: "Never" } } } };
const BINDING = { roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "view" } };
const EVICTED = { target: { pod: { name: "sample", uid: "00000000-0000-4000-8000-000000000000" } } };
const POD_GROUP = { schedulingPolicy: { basic: {} } };

/** For the built-in kinds of which the server asks more than their schemas do. */
const BUILTIN_SAMPLES: Readonly<Record<string, object>> = {
  Pod: { spec: POD_SPEC },
  Deployment: WORKLOAD,
  StatefulSet: WORKLOAD,
  DaemonSet: WORKLOAD,
  ReplicaSet: WORKLOAD,
  Job: JOB,
  CronJob: { spec: { schedule: "0 * * * *", jobTemplate: JOB } },
  ReplicationController: { spec: { template: POD_TEMPLATE } },
  PodTemplate: { template: POD_TEMPLATE },
  RoleBinding: BINDING,
  ClusterRoleBinding: BINDING,
  CertificateSigningRequest: { spec: { signerName: "example.com/sample", usages: ["client auth"] } },
  Event: {
    eventTime: "2024-01-01T00:00:00.000000Z",
    reportingController: "example.com/sample",
    reportingComponent: "example.com/sample",
    reportingInstance: "sample",
    action: "Sample",
    reason: "Sampled",
    type: "Normal",
  },
  VolumeAttributesClass: { parameters: { iops: "500" } },
  Eviction: { spec: EVICTED },
  EvictionRequest: { spec: { ...EVICTED, requester: "example.com/sample" } },
  PodGroup: { spec: POD_GROUP },
  CompositePodGroup: { spec: POD_GROUP },
  Workload: { spec: { podGroupTemplates: [POD_GROUP] } },
  Service: { spec: { ports: [{ port: 80 }] } },
  PersistentVolumeClaim: {
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  },
};

export function schemaOf(kind: Kind, model: Model): Schema {
  return structuralSchema(kind, model, {}, new Diagnostics());
}

/** The fields of a valid object besides its header, as an object literal. */
export function exampleFor(project: Project, kind: Kind, model: Model): string {
  if (kind.builtin) return exampleOf(schemaOf(kind, model), BUILTIN_SAMPLES[kind.kind]);
  const text = readSample(project, shortGroupOf(kind.group, project), kind) ?? "";
  const [document] = parseDocuments({ name: "sample", text }, new Diagnostics());
  return exampleOf(schemaOf(kind, model), document?.value);
}

/**
 * The required fields of a structural schema, and those that `sample` has, as TypeScript. Only a sample can meet
 * a CEL rule or an unusual pattern, but it may be older than the schema, so what no longer fits is left out.
 */
function exampleOf(schema: Schema, sample: unknown): string {
  const fields = Object.entries(objectOf(schema, sample)).filter(([name]) => !HEADER.has(name));
  return literalOf(Object.fromEntries(fields), "");
}

function literalOf(value: unknown, indent: string): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  const [open, close, gap] = Array.isArray(value) ? ["[", "]", ""] : ["{", "}", " "];
  const members = Object.entries(value).map(
    ([name, member]) => (Array.isArray(value) ? "" : `${propertyKey(name)}: `) + literalOf(member, inner),
  );
  const line = members.join(", ");
  if (line.length <= 50 && !line.includes("\n")) return open + (line && gap + line + gap) + close;
  return `${open}\n${members.map((member) => `${inner}${member},\n`).join("")}${indent}${close}`;
}
