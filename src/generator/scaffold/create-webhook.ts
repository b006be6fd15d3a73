import { existsSync } from "node:fs";
import { join } from "node:path";
import { RESOURCE_FIELDS } from "../../schema/index.js";
import { lossesBetween } from "../emit/crd/pruning.js";
import type { Diagnostics, Problem } from "../common/diagnostics.js";
import type { Kind, Schema } from "../sources/model.js";
import { readTextFile } from "../common/text-file.js";
import { checkFree, type Created, createFiles, type ScaffoldFile } from "./files.js";
import type { Project } from "./project.js";
import { configSteps, readSetup } from "./setup.js";
import type { KindName } from "./find-kind.js";
import { findSubject, type FoundSubject } from "./subject.js";
import { webhookServingFiles } from "./templates/deployment.js";
import {
  conversionFiles,
  defaultingFiles,
  stemOf,
  validationFiles,
  WEBHOOK_LOADER,
} from "./templates/webhook.js";

export interface CreateWebhookOptions extends KindName {
  cwd: string;
  defaulting?: boolean | undefined;
  validation?: boolean | undefined;
  /** Makes `version` the hub, unless the kind has one already. */
  conversion?: boolean | undefined;
}

const NOTHING = { files: [], steps: [] };

/** Adds a kind's webhooks to a project. It only ever creates files, and says what it would have had to edit. */
export async function createWebhook(
  project: Project,
  options: CreateWebhookOptions,
  diagnostics: Diagnostics,
): Promise<Created & { steps: string[] }> {
  const { cwd, defaulting = false, validation = false, conversion = false } = options;
  const subject = findSubject(project, options, diagnostics);
  const setup = await readSetup(project, cwd, diagnostics);
  if (subject === undefined || setup === undefined) return NOTHING;

  const converters = conversion ? planConverters(project, subject, diagnostics) : [];
  const files = [
    ...(defaulting ? defaultingFiles(subject, setup.operator) : []),
    ...(validation ? validationFiles(subject, setup.operator) : []),
    ...converters.flatMap((converter) => converter.files),
    WEBHOOK_LOADER,
    // A project may have renamed them, or get its certificate in another way.
    ...(setup.hasWebhooks ? [] : webhookServingFiles(setup.operator)),
  ];
  const destination = { root: project.root, cwd };
  checkFree(files, destination, "edit that webhook, or leave out the flag that asks for it", diagnostics);
  const created = diagnostics.hasErrors ? [] : createFiles(files, destination, diagnostics);
  if (diagnostics.hasErrors) return NOTHING;
  // Read again, since a config may find its converters by their files.
  const after = (await readSetup(project, cwd, diagnostics)) ?? setup;
  return {
    files: created,
    steps: [...configSteps(after, subject.kind, conversion), ...converters.flatMap(({ step }) => step ?? [])],
  };
}

interface Converter {
  files: ScaffoldFile[];
  /** Set if the versions differ already, so that the converter is only a start. */
  step: string | undefined;
}

/** One for each version that is not the hub and has none yet, since the server may ask for any pair. */
function planConverters({ root }: Project, subject: FoundSubject, diagnostics: Diagnostics): Converter[] {
  const { kind, shortGroup, versions } = subject;
  const pathOf = (version: Kind): string => `${stemOf(shortGroup, version, "conversion")}.ts`;
  const all = [...versions.keys()];
  const done = all.filter((version) => existsSync(join(root, pathOf(version))));
  const [hubVersion] = done.flatMap(
    (version) => /\.conversion\(\s*(\w+)\./.exec(readTextFile(join(root, pathOf(version))))?.[1] ?? [],
  );
  const hub = all.find(({ version }) => version === hubVersion) ?? kind;
  const spokes = all.filter((version) => version !== hub && !done.includes(version));
  if (spokes.length === 0) diagnostics.error(nothingToConvert(subject));
  return spokes.map((spoke) => {
    const [hubSchema, spokeSchema] = [versions.get(hub) ?? {}, versions.get(spoke) ?? {}];
    const fields = Object.keys(hubSchema.properties ?? {}).filter(
      (name) => !RESOURCE_FIELDS.includes(name) && Object.hasOwn(spokeSchema.properties ?? {}, name),
    );
    const differing = differingFields(hubSchema, spokeSchema).join(", ");
    return {
      files: conversionFiles(shortGroup, { hub, spoke, fields }),
      step: differing
        ? `In ${pathOf(spoke)}, convert the fields in which the versions differ: ${differing}`
        : undefined,
    };
  });
}

function nothingToConvert({ kind: { kind, builtin }, shortGroup, versions }: FoundSubject): Problem {
  if (builtin)
    return { message: `Kubernetes converts its own kinds, such as ${kind}`, fix: "leave out --conversion" };
  if (versions.size > 1) {
    return {
      message: `every version of ${kind} has a converter already`,
      fix: `edit them, in src/webhooks/${shortGroup}`,
    };
  }
  return {
    message: `${kind} has only one version, so there is nothing to convert`,
    fix: `add another first, as with \`kgen create api --group ${shortGroup} --version v2 --kind ${kind}\``,
  };
}

function differingFields(one: Schema, other: Schema): string[] {
  const losses = [lossesBetween(one, other), lossesBetween(other, one)];
  const paths = losses.flatMap(({ pruned, retyped }) => [...pruned, ...retyped.map(({ path }) => path)]);
  return [...new Set(paths)].sort();
}
