// Runs plugins, the user's and kgen's own. Their files then go the way of all others.
import type { Diagnostics } from "../common/diagnostics.js";
import { type LoadedPlugin, locationOfError } from "../config/plugins.js";
import type { KindDescriptor, Schema } from "../../core/index.js";
import { descriptorOf } from "../emit/kind.js";
import type { GeneratedFile } from "../emit/options.js";
import { type KubernetesType, kubernetesTypeOf } from "../model/kubernetes-types.js";
import type { Module } from "../model/plan.js";
import { isInReference, referenceLink } from "../model/reference-link.js";
import { markPluginFiles } from "../output/plugin-files.js";
import type { PluginContext, PluginKind } from "../plugin/index.js";
import { type Model, OBJECT_META } from "../sources/model.js";
import {
  engine,
  type KubernetesVersion,
  type LinkedSchema,
  linkSchema,
  mapChildren,
  validatorFor,
} from "../../schema/index.js";
import type { Context } from "./generator.js";

interface Api {
  model: Model;
  modules: readonly Module[];
  /** How relative imports end. */
  extension: string;
}

export async function runPlugins(
  plugins: readonly LoadedPlugin[],
  api: Api,
  generator: string,
  { cwd, inputs: { kubernetes }, licence, diagnostics }: Context,
): Promise<GeneratedFile[]> {
  const kinds = kindsOf(api, kubernetes);
  const kubernetesType = typeFinder(api.model, kubernetes);
  const files: GeneratedFile[] = [];
  for (const plugin of plugins)
    files.push(...(await runPlugin(plugin, { kinds: [...kinds], kubernetesType }, cwd, diagnostics)));
  return markPluginFiles(files, { generator, licence });
}

async function runPlugin(
  { plugin, file }: LoadedPlugin,
  context: Omit<PluginContext, "emit">,
  cwd: string,
  diagnostics: Diagnostics,
): Promise<GeneratedFile[]> {
  const files: GeneratedFile[] = [];
  const label = `the plugin "${plugin.name}"`;
  let hasEnded = false;
  const emit = (path: unknown, text: unknown): void => {
    if (hasEnded) throw new Error(`${label} emitted ${String(path)} after its generate() had ended`);
    if (typeof path !== "string" || typeof text !== "string")
      throw new TypeError("emit() takes a path and a text, both strings");
    // No run looks into the other two, so their files could never be pruned.
    if (/^(?:[/\\]|[a-z]:)|(?:^|[/\\])(?:\.\.$|(?:\.[^/\\]+|node_modules)[/\\])/i.test(path)) {
      diagnostics.error({
        message: `${label} may not write ${JSON.stringify(path)}`,
        fix: "give a path inside the output folder, and not in a hidden folder or node_modules",
      });
    } else files.push({ path: path.replace(/^\.\//, ""), text, plugin: plugin.name });
  };
  // Node would exit in silence, and with success, if it waited for a promise that nothing will settle.
  let abandon = (): void => {};
  const abandoned = new Promise((_, reject) => {
    abandon = () => reject(new Error("its promise never settled"));
  });
  process.once("beforeExit", abandon);
  try {
    await Promise.race([plugin.generate({ ...context, emit }), abandoned]);
  } catch (error) {
    const location = file === undefined ? undefined : locationOfError(error, file, cwd);
    diagnostics.error({
      location,
      message: `${label} failed: ${error instanceof Error ? error.message : String(error)}`,
    });
  }
  process.off("beforeExit", abandon);
  hasEnded = true;
  return files;
}

function kindsOf({ model, modules, extension }: Api, kubernetes: KubernetesVersion): PluginKind[] {
  const frozen = new Set<unknown>();
  const asInCrd = builtinEnumRemover(model);
  return modules.flatMap(({ kinds, folder }) =>
    kinds.map(({ kind, name }) => {
      const { schema, storage, deprecated } = kind;
      // As generated code has it, with no key that is undefined.
      const descriptor = JSON.parse(JSON.stringify(descriptorOf(kind))) as KindDescriptor;
      const shape = (): LinkedSchema => linkSchema(kind.builtin ? schema : asInCrd(schema));
      const validate = validatorFor({ descriptor, shape, cel: engine, kubernetes });
      const module = `./${folder}/index${extension}`;
      return freeze({ ...descriptor, schema, typeName: name, module, storage, deprecated, validate }, frozen);
    }),
  );
}

/** A CRD holds the enums of built-in types as plain strings, as generated validators do. */
function builtinEnumRemover({ types }: Model): (schema: Schema) => Schema {
  const enums = new Set([...types.values()].map(({ builtin, schema }) => builtin && schema.enum));
  const copies = new Map<Schema, Schema>();
  const copyOf = (schema: Schema): Schema => {
    let copy = copies.get(schema);
    if (copy !== undefined) return copy;
    copies.set(schema, (copy = {}));
    Object.assign(copy, mapChildren(schema, copyOf));
    if (enums.has(schema.enum)) delete copy.enum;
    return copy;
  };
  return types.size === 0 ? (schema) => schema : copyOf;
}

/** Schemas share their equal parts, so a change to one would show in others, and to the next plugin. */
function freeze<T>(value: T, frozen: Set<unknown>): T {
  if (typeof value !== "object" || value === null || frozen.has(value)) return value;
  frozen.add(Object.freeze(value));
  for (const child of Object.values(value)) freeze(child, frozen);
  return value;
}

function typeFinder({ types }: Model, kubernetes: KubernetesVersion): PluginContext["kubernetesType"] {
  const declaredAs = ({ typeId, properties }: Schema): KubernetesType | undefined => {
    if (typeId === OBJECT_META) return { name: "ObjectMeta", group: "meta.k8s.io", version: "v1" };
    const named = properties && isInReference(typeId) ? types.get(typeId!) : undefined;
    return named?.home && { ...named.home, name: named.name };
  };
  return (schema, field) => {
    const type = declaredAs(schema as Schema) ?? kubernetesTypeOf(schema as Schema, field);
    return type && { name: type.name, url: referenceLink(type, kubernetes) };
  };
}
