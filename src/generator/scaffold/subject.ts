// The kind that `kgen create webhook` is asked about: one of the project's, or one of Kubernetes' own.
import { structuralSchema } from "../emit/crd/structural.js";
import { Diagnostics } from "../common/diagnostics.js";
import type { Kind, Model, Schema } from "../sources/model.js";
import { addBuiltinTypes, builtinPackages, NEWEST_KUBERNETES, newestOf } from "../../schema/index.js";
import { parseDocuments } from "../sources/documents/parse.js";
import { resolveModel } from "../sources/resolved-model.js";
import { readSample, readSources, readVersions, shortGroupOf } from "./apis.js";
import { exampleOf } from "./example.js";
import type { Project } from "./project.js";
import type { Subject } from "./templates/webhook.js";
import { kindsOfBuiltin } from "../sources/builtin/kinds.js";

export interface KindName {
  group: string;
  version: string;
  kind: string;
}

export interface FoundSubject extends Subject {
  /** Every version of the kind, with its structural schema. */
  versions: Map<Kind, Schema>;
}

const POD_SPEC = { containers: [{ name: "app", image: "nginx" }] };
const POD_TEMPLATE = { metadata: { labels: { app: "sample" } }, spec: POD_SPEC };
const WORKLOAD = { spec: { selector: { matchLabels: { app: "sample" } }, template: POD_TEMPLATE } };
const JOB = { spec: { template: { spec: { ...POD_SPEC, restartPolicy: "Never" } } } };

/** For the built-in kinds of which the server asks more than their schemas do. */
const BUILTIN_SAMPLES: Readonly<Record<string, object>> = {
  Pod: { spec: POD_SPEC },
  Deployment: WORKLOAD,
  StatefulSet: WORKLOAD,
  DaemonSet: WORKLOAD,
  ReplicaSet: WORKLOAD,
  Job: JOB,
  CronJob: { spec: { schedule: "0 * * * *", jobTemplate: JOB } },
  Service: { spec: { ports: [{ port: 80 }] } },
  PersistentVolumeClaim: {
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  },
};

export function findSubject(
  project: Project,
  { cwd, ...name }: KindName & { cwd: string },
  diagnostics: Diagnostics,
): FoundSubject | undefined {
  const shortGroup = shortGroupOf(name.group, project);
  const own = readVersions(readSources(project), { shortGroup, kind: name.kind, cwd }, diagnostics);
  if (diagnostics.hasErrors) return undefined;
  const model: Model = own.kinds.length > 0 ? own : resolveModel(builtinModel(name));
  const kind = model.kinds.find(({ version }) => version === name.version);
  if (kind === undefined) {
    const known = model.kinds.map(({ version }) => version).join(", ");
    return void diagnostics.error({
      message: `the project has no ${name.kind} in ${name.group}/${name.version}${known && `, only in ${known}`}`,
      fix: `run \`kgen create api --group ${name.group} --version ${name.version} --kind ${name.kind}\` first`,
    });
  }
  const schemaOf = (version: Kind): Schema => structuralSchema(version, model, {}, new Diagnostics());
  const text = readSample(project, shortGroup, kind) ?? "";
  const [document] = parseDocuments({ name: "sample", text }, new Diagnostics());
  const sample = document?.value ?? (kind.builtin ? BUILTIN_SAMPLES[kind.kind] : undefined);
  return {
    kind,
    shortGroup,
    domain: project.domain,
    example: exampleOf(schemaOf(kind), sample),
    versions: new Map(model.kinds.map((version) => [version, schemaOf(version)])),
  };
}

/** Takes `networking` for `networking.k8s.io`, as Kubebuilder does. */
function builtinModel({ group, version, kind }: KindName): Model {
  const kinds = builtinPackages()
    .filter(
      (found) =>
        [group, `${group}.k8s.io`].includes(found.group || "core") ||
        found.group === `${group}.authorization.k8s.io`,
    )
    .filter((found) => found.version === version)
    .flatMap((found) => kindsOfBuiltin(found, newestOf(found.servedIn)))
    .filter((found) => found.kind === kind);
  const types: Model["types"] = new Map();
  addBuiltinTypes(
    types,
    kinds.flatMap(({ typeId }) => typeId ?? []),
    NEWEST_KUBERNETES,
  );
  return { kinds, types };
}
