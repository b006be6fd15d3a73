import type { ImportExtension, TypeOverride } from "../emit/options.js";
import type { Plugin } from "../plugin/index.js";
import type { Input } from "../sources/request.js";
import type { KubernetesVersion } from "../../schema/index.js";

export type { HelmChart } from "../sources/request.js";

/** Settings that a config may give once for all its targets, and a target may give for itself. */
export interface SharedOptions {
  /** A file whose text, such as a licence, opens every generated file. Plain text or comments. */
  headerFile?: string | undefined;
  /** Whether to run prettier. Default: where the project has a prettier configuration. */
  format?: boolean | undefined;
  /** How relative imports end. `.ts` runs under Node's type stripping. Default: `.js`. */
  importExtension?: ImportExtension | undefined;
  /** The release of Kubernetes to generate for, such as `"1.36"`. Default: that of `fromCluster`, else the newest that kgen knows. */
  kubernetes?: KubernetesVersion | undefined;
}

/** One output folder. Paths are relative to the config file. */
export interface Target extends Omit<SharedOptions, "importExtension"> {
  /** What `--target` calls it. */
  name?: string | undefined;
  /** Files, folders, globs, URLs, Git repositories, charts, kustomizations, packages, and `-` for standard input. */
  inputs?: readonly Input[] | undefined;
  /** The folder to write to. */
  output: string;
  /** Generate only the kinds that match one of these patterns. Default: all. */
  include?: readonly string[] | undefined;
  /** Leave out the kinds that match one of these patterns. */
  exclude?: readonly string[] | undefined;
  /** Type an import that cannot be found as `unknown`, with a warning instead of an error. Default: false. */
  allowUnresolved?: boolean | undefined;
  /** Leave out a marker that is misspelt, misplaced or cannot apply, with a warning instead of an error. Default: false. */
  allowIgnoredMarkers?: boolean | undefined;
}

/** What `kgen crd` writes: CustomResourceDefinitions, from annotated Go or TypeScript packages. */
export interface CrdTarget extends Target {
  inputs: readonly string[];
  /** Keep nested metadata, such as a pod template's labels. With false, the server drops it. Default: true. */
  embeddedObjectMeta?: boolean | undefined;
  /** Write served versions that differ although no webhook converts them, as when a kustomize patch adds one. Default: false. */
  allowUnconverted?: boolean | undefined;
  /** Shorten descriptions to this many characters; 0 drops them. Default: no limit. */
  maxDescriptionLength?: number | undefined;
  /** `namespace/name` or `namespace/name:port` of the Service that converts between versions. Writes `spec.conversion`. */
  conversionService?: string | undefined;
  /** The kinds that it converts, as patterns like those of `include`. Default: every kind with several versions. */
  conversionKinds?: readonly string[] | undefined;
  /** `namespace/name` of a cert-manager Certificate, whose CA is then injected. */
  injectCaFrom?: string | undefined;
  /** Also write a `Kustomization` that lists the folder's manifests. Default: false. */
  kustomization?: boolean | undefined;
}

/** What `kgen webhook` writes: webhook configurations, from `+kubebuilder:webhook` markers. */
export interface WebhookTarget extends Pick<
  CrdTarget,
  "name" | "output" | "headerFile" | "format" | "injectCaFrom" | "kustomization"
> {
  /** TypeScript, JavaScript or Go files, and folders with everything below them. */
  inputs: readonly string[];
  /** `namespace/name` or `namespace/name:port` of the Service, where a marker names none. Default: `system/webhook-service`. */
  service?: string | undefined;
  /** Names both configurations. Default: `mutating-webhook-configuration` and `validating-webhook-configuration`. */
  configurationName?: string | undefined;
}

/** What `kgen rbac` writes: roles, from `+kubebuilder:rbac` markers. */
export interface RbacTarget extends Pick<Target, "name" | "output" | "headerFile" | "format"> {
  /** TypeScript, JavaScript or Go files, and folders with everything below them. */
  inputs: readonly string[];
  /** Default: `manager-role`. */
  roleName?: string | undefined;
  /** `namespace/name`. If given, the roles are also bound to this service account. */
  serviceAccount?: string | undefined;
}

/** What `kgen clientset` writes: types, clients, listers and informers. */
export interface ClientsetTarget extends Target, SharedOptions {
  /** Built-in GroupVersions (`apps/v1`, `core/v1`), or `all`. */
  builtin?: readonly string[] | undefined;
  /** Read the kinds that a live cluster serves. Default: false. */
  fromCluster?: boolean | undefined;
  /** The kubeconfig for `fromCluster`. Default: as kubectl finds it. */
  kubeconfig?: string | undefined;
  /** The context for `fromCluster`. Default: the current one. */
  context?: string | undefined;
  /** Write only types and plain descriptors, which import no package. Default: false. */
  typesOnly?: boolean | undefined;
  /** Copy the runtime into the output, which then does not depend on kgen. Default: false. */
  standalone?: boolean | undefined;
  /** Import the runtime from this package, which is `kgen` or one that `kgen runtime` wrote. */
  runtime?: string | undefined;
  /** Write a complete npm package of this name. It carries the runtime, unless `runtime` names another. */
  package?: string | undefined;
  /** The package's version. Default: the one it has already, else 0.1.0. */
  packageVersion?: string | undefined;
  /** Further fields for the package's package.json, such as `license` and `repository`. */
  packageJson?: Readonly<Record<string, unknown>> | undefined;
  /** Further entry points for the package, each with the dependencies that it needs. Default: none. */
  packageExports?: readonly ("testing" | "controller" | "react")[] | undefined;
  overrides?: ClientsetOverrides | undefined;
  /** Add files to the output. Each is a plugin, or the file or package whose default export is one. */
  plugins?: readonly (string | Plugin)[] | undefined;
}

/** What `kgen runtime` writes: the runtime alone, as a package that several SDKs share. */
export interface RuntimeTarget extends Pick<
  ClientsetTarget,
  "name" | "output" | "headerFile" | "format" | "packageVersion" | "packageJson" | "packageExports"
> {
  /** The package's name. */
  package: string;
}

export interface ClientsetOverrides {
  /** Group → the start of its accessors: `east` gives `eastV1()`. */
  groups?: Readonly<Record<string, string>> | undefined;
  /**
   * Renames the type at a path, or replaces it with an imported or inline one. Keyed as
   * `farm.example.com/v1/Manor.spec.ports[]`; `{}` steps into a map's values, `*` is any group, version, kind or
   * field, and `.**` any number of steps. A `from` that starts with a dot is relative to the config file.
   */
  types?: Readonly<Record<string, TypeOverride>> | undefined;
}

/** The targets of each command. */
export interface Targets {
  crd: CrdTarget;
  clientset: ClientsetTarget;
  runtime: RuntimeTarget;
  docs: Target;
  jsonschema: Target;
  rbac: RbacTarget;
  webhook: WebhookTarget;
}

export type GeneratorName = keyof Targets;

/** The content of `kgen.config.ts`, `.js`, `.json` or `.yaml`. */
export interface Config extends SharedOptions {
  $schema?: string | undefined;
  /** The targets of `kgen crd`. */
  crd?: readonly CrdTarget[] | undefined;
  /** The targets of `kgen clientset`. */
  clientset?: readonly ClientsetTarget[] | undefined;
  /** The targets of `kgen runtime`. */
  runtime?: readonly RuntimeTarget[] | undefined;
  /** The targets of `kgen docs`. */
  docs?: readonly Target[] | undefined;
  /** The targets of `kgen jsonschema`. */
  jsonschema?: readonly Target[] | undefined;
  /** The targets of `kgen rbac`. */
  rbac?: readonly RbacTarget[] | undefined;
  /** The targets of `kgen webhook`. */
  webhook?: readonly WebhookTarget[] | undefined;
}

/** Gives a `kgen.config.ts` its types. */
export function defineConfig(config: Config): Config {
  return config;
}
