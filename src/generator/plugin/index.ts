// kgen/plugin: further files from the kinds that kgen has read.
import type { KindDescriptor, Schema } from "../../core/index.js";
import type { Validator } from "../../schema/index.js";

type DeepReadonly<T> = unknown extends T ? T : { readonly [Key in keyof T]: DeepReadonly<T[Key]> };

/** OpenAPI as CRDs spell it, with no `$ref` left. It is frozen, and a recursive type is a cycle. */
export type PluginSchema = DeepReadonly<Omit<Schema, "$ref">>;

/** One served version of one kind. */
export interface PluginKind extends Omit<KindDescriptor, `~${string}` | "connections"> {
  /** The whole object. It may leave out `apiVersion`, `kind` and `metadata`. */
  readonly schema: PluginSchema;
  /** The name of its type and its descriptor. */
  readonly typeName: string;
  /** Exports `typeName`. Relative to the output folder: `./farm.example.com/v1/index.js`. */
  readonly module: string;
  /** Whether this is the version that the server stores. */
  readonly storage: boolean;
  readonly deprecated: { readonly warning?: string | undefined } | undefined;
  /** Its validator, which also gives its JSON Schema. */
  readonly validate: Validator<unknown>;
}

export interface PluginContext {
  /** Sorted by apiVersion, then by kind. */
  readonly kinds: PluginKind[];
  /** Adds a file. `path` starts at the output folder, and has forward slashes. */
  readonly emit: (path: string, text: string) => void;
  /** Which of Kubernetes' own types an object's schema is, and its page. `field` holds it, or a list or map of it. */
  readonly kubernetesType: (
    schema: PluginSchema,
    field?: string,
  ) => { name: string; url: string } | undefined;
}

export interface Plugin {
  /** What messages call it. */
  readonly name: string;
  generate(context: PluginContext): void | Promise<void>;
}

/** Gives a plugin its types. */
export function definePlugin(plugin: Plugin): Plugin {
  return plugin;
}
