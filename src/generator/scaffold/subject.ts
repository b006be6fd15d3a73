// The kind that `kgen create webhook` is asked about: one of the project's, or one of Kubernetes' own.
import type { Diagnostics } from "../common/diagnostics.js";
import type { Kind, Model, Schema } from "../sources/model.js";
import { addBuiltinTypes, builtinPackages, NEWEST_KUBERNETES, newestOf } from "../../schema/index.js";
import { resolveModel } from "../sources/resolved-model.js";
import { readSources, readVersions, shortGroupOf } from "./apis.js";
import { exampleFor, schemaOf } from "./example.js";
import { type KindName, kindsNamed } from "./find-kind.js";
import type { Project } from "./project.js";
import type { Subject } from "./templates/webhook.js";
import { kindsOfBuiltin } from "../sources/builtin/kinds.js";

export interface FoundSubject extends Subject {
  /** Every version of the kind, with its structural schema. */
  versions: Map<Kind, Schema>;
}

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
  return {
    kind,
    shortGroup,
    domain: project.domain,
    example: exampleFor(project, kind, model),
    versions: new Map(model.kinds.map((version) => [version, schemaOf(version, model)])),
  };
}

function builtinModel(name: KindName): Model {
  const packages = builtinPackages().filter(({ version }) => version === name.version);
  const kinds = kindsNamed(
    packages.flatMap((found) => kindsOfBuiltin(found, newestOf(found.servedIn))),
    name,
  );
  const types: Model["types"] = new Map();
  addBuiltinTypes(
    types,
    kinds.flatMap(({ typeId }) => typeId ?? []),
    NEWEST_KUBERNETES,
  );
  return { kinds, types };
}
