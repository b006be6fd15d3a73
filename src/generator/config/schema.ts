import { DNS_PART } from "../../core/index.js";
import type {
  ClientsetOverrides,
  ClientsetTarget,
  Config,
  CrdTarget,
  HelmChart,
  RbacTarget,
  RuntimeTarget,
  SharedOptions,
  Target,
  WebhookTarget,
} from "./config.js";
import { KUBERNETES_VERSIONS, NEWEST_KUBERNETES } from "../../schema/index.js";

/** The part of JSON Schema that validate.ts interprets. */
export interface ConfigSchema {
  /** Absent only beside `anyOf`. */
  type?: "string" | "boolean" | "integer" | "array" | "object";
  description?: string;
  enum?: readonly string[];
  minLength?: 1;
  minimum?: number;
  pattern?: string;
  /** What the pattern admits, in words. Editors show it too. */
  patternErrorMessage?: string;
  items?: ConfigSchema;
  properties?: Readonly<Record<string, ConfigSchema>>;
  additionalProperties?: ConfigSchema | false;
  required?: readonly string[];
  /** Objects, told apart by their required keys. */
  oneOf?: readonly ConfigSchema[];
  /** Told apart by their types. */
  anyOf?: readonly ConfigSchema[];
}

/** Makes the compiler hold the schema to the keys of the type that users see. */
type Keys<T> = Record<keyof T, ConfigSchema>;

const text = (description: string): ConfigSchema => ({ type: "string", minLength: 1, description });
const toggle = (description: string): ConfigSchema => ({ type: "boolean", description });
const list = (description: string, items: ConfigSchema = { type: "string", minLength: 1 }): ConfigSchema => ({
  type: "array",
  items,
  description,
});
const matching = (description: string, pattern: string, patternErrorMessage: string): ConfigSchema => ({
  type: "string",
  description,
  pattern,
  patternErrorMessage,
});
const identifier = (description: string): ConfigSchema =>
  matching(description, "^[A-Za-z_$][A-Za-z0-9_$]*$", "an identifier");
const map = (description: string, additionalProperties: ConfigSchema): ConfigSchema => ({
  type: "object",
  description,
  additionalProperties,
});
const object = (properties: Record<string, ConfigSchema>, required: string[] = []): ConfigSchema => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});

const SUBDOMAIN = "[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?";
const service = (description: string): ConfigSchema =>
  matching(
    description,
    `^${DNS_PART}/${DNS_PART}(?::[1-9]\\d{0,4})?$`,
    "a namespace, a name and perhaps a port, such as farm-system/webhook or farm-system/webhook:9443",
  );

const sharedKeys = {
  headerFile: text("A file whose text, such as a licence, opens every generated file"),
  format: toggle("Run prettier (default: where the project has a prettier configuration)"),
  importExtension: {
    type: "string",
    enum: [".js", ".ts", "none"],
    description: "How relative imports end (default: .js)",
  },
  kubernetes: {
    type: "string",
    enum: KUBERNETES_VERSIONS,
    description: `The release of Kubernetes (default: ${NEWEST_KUBERNETES}, or that of a cluster that is read)`,
  },
} satisfies Keys<SharedOptions>;

const helmKeys = {
  chart: text("A folder, a .tgz, an oci://, http(s) or git+ URL, or the chart's name in repo"),
  repo: text("The URL of a chart repository or an oci:// registry"),
  version: text("A version, or a range such as ^1.2 (default: the newest)"),
  values: { type: "object", description: "Values to render the chart with" },
  valuesFiles: list("YAML files of values, which values take precedence over"),
  kubeVersion: matching(
    "The version of Kubernetes that the templates see (default: the target's kubernetes)",
    "^v?\\d+\\.\\d+(?:\\.\\d+)?(?:[-+][0-9A-Za-z.+-]+)?$",
    "a version such as 1.31.0",
  ),
  apiVersions: list(
    "What .Capabilities.APIVersions has besides the built-in kinds",
    matching("An API or a kind", "^[\\w.-]+(?:/[\\w.-]+){0,2}$", "group/version or group/version/Kind"),
  ),
} satisfies Keys<HelmChart>;

const targetKeys = {
  name: text("What --target calls this target"),
  inputs: list(
    "Files, folders, globs, URLs, git+ URLs, charts, kustomizations, Go or TypeScript packages, - for standard input",
    {
      anyOf: [
        { type: "string", minLength: 1 },
        object({ helm: { ...object(helmKeys, ["chart"]), description: "A chart to render" } }, ["helm"]),
      ],
    },
  ),
  output: text("The folder to write to"),
  include: list("Generate only the kinds that match"),
  exclude: list("Leave out the kinds that match"),
  allowUnresolved: toggle("Type an import that cannot be found as unknown, with a warning"),
  allowIgnoredMarkers: toggle("Leave out misspelt or misplaced markers, with a warning"),
  headerFile: sharedKeys.headerFile,
  format: sharedKeys.format,
  kubernetes: sharedKeys.kubernetes,
} satisfies Keys<Target>;

export const crdKeys = {
  ...targetKeys,
  inputs: list("Annotated Go or TypeScript packages: dir, or dir/... with those below it"),
  embeddedObjectMeta: toggle("Keep nested metadata, such as a pod template's labels (default: true)"),
  allowUnconverted: toggle("Allow served versions that differ with no conversion webhook"),
  maxDescriptionLength: {
    type: "integer",
    minimum: 0,
    description: "Shorten descriptions to this length; 0 drops them",
  },
  conversionService: service("Convert between versions through this Service: namespace/name[:port]"),
  conversionKinds: list("The kinds that it converts (default: every kind with several versions)"),
  injectCaFrom: matching(
    "Have cert-manager inject the CA of this Certificate: namespace/name",
    `^${DNS_PART}/${SUBDOMAIN}$`,
    "a namespace and a name, such as farm-system/webhook",
  ),
  kustomization: toggle("Also write a Kustomization that lists the folder's manifests"),
} satisfies Keys<CrdTarget>;

export const rbacKeys = {
  name: targetKeys.name,
  inputs: list("TypeScript, JavaScript or Go files, and folders with everything below them"),
  output: targetKeys.output,
  roleName: matching("The roles' name (default: manager-role)", "^[^/%]+$", "a name without / or %"),
  serviceAccount: matching(
    "Also bind the roles to this service account: namespace/name",
    `^${DNS_PART}/${SUBDOMAIN}$`,
    "a namespace and a name, such as farm-system/operator",
  ),
  headerFile: sharedKeys.headerFile,
  format: sharedKeys.format,
} satisfies Keys<RbacTarget>;

export const webhookKeys = {
  name: targetKeys.name,
  inputs: rbacKeys.inputs,
  output: targetKeys.output,
  service: service("The Service to call: namespace/name[:port] (default: system/webhook-service)"),
  configurationName: matching(
    "The name of both configurations (default: mutating- and validating-webhook-configuration)",
    `^${SUBDOMAIN}$`,
    "a DNS name in lower case",
  ),
  injectCaFrom: crdKeys.injectCaFrom,
  kustomization: crdKeys.kustomization,
  headerFile: sharedKeys.headerFile,
  format: sharedKeys.format,
} satisfies Keys<WebhookTarget>;

const overrideKeys = {
  groups: map("The start of each group's accessors", identifier("east gives eastV1()")),
  types: map(
    "What to do with the type at a path such as farm.example.com/v1/Manor.spec.ports[], or */*/*.**.timeout",
    {
      type: "object",
      oneOf: [
        object({ name: identifier("The name to give the type") }, ["name"]),
        object(
          {
            import: identifier("The exported type to use instead"),
            from: text("A package, or a path that starts with a dot and is relative to this file"),
          },
          ["import", "from"],
        ),
        object({ type: text("A TypeScript type to use instead, which needs no import") }, ["type"]),
      ],
    },
  ),
} satisfies Keys<ClientsetOverrides>;

const packageName = (description: string): ConfigSchema =>
  matching(
    description,
    "^(?=.{1,214}$)(?:@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*$",
    "an npm package name in lower case, such as @acme/farm-client",
  );

export const clientsetKeys = {
  ...targetKeys,
  importExtension: sharedKeys.importExtension,
  builtin: list("Built-in GroupVersions to generate (apps/v1, core/v1), or all"),
  fromCluster: toggle("Read the kinds that a live cluster serves"),
  kubeconfig: text("The kubeconfig of that cluster (default: as kubectl finds it)"),
  context: text("The context of that cluster (default: the current one)"),
  typesOnly: toggle("Write only types and plain descriptors, which import no package"),
  standalone: toggle("Copy the runtime into the output, which then does not depend on kgen"),
  runtime: packageName("Import the runtime from this package: kgen, or one that kgen runtime wrote"),
  package: packageName("Write a complete npm package of this name"),
  packageVersion: matching(
    "The package's version (default: the one it has, else 0.1.0)",
    "^\\d+\\.\\d+\\.\\d+(?:-[0-9A-Za-z.-]+)?(?:\\+[0-9A-Za-z.-]+)?$",
    "a version such as 1.2.3",
  ),
  packageJson: { type: "object", description: "Further fields for the package's package.json" },
  packageExports: list("Further entry points for the package: testing, controller, react", {
    type: "string",
    enum: ["testing", "controller", "react"],
  }),
  overrides: { ...object(overrideKeys), description: "Names and types to use instead of the generated ones" },
  plugins: list("Plugins that add files to the output: each a file or a package", {
    anyOf: [{ type: "string", minLength: 1 }, { type: "object" }],
  }),
} satisfies Keys<ClientsetTarget>;

const runtimeKeys = {
  name: targetKeys.name,
  output: targetKeys.output,
  package: clientsetKeys.package,
  packageVersion: clientsetKeys.packageVersion,
  packageJson: clientsetKeys.packageJson,
  packageExports: clientsetKeys.packageExports,
  headerFile: sharedKeys.headerFile,
  format: sharedKeys.format,
} satisfies Keys<RuntimeTarget>;

export const clientsetSchema = object(clientsetKeys, ["output"]);

/** Both the published JSON Schema and the rules that kgen itself checks a config against. */
export const configSchema = {
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "kgen configuration",
  ...object({
    $schema: text("Where editors find this schema"),
    ...sharedKeys,
    crd: list("The targets of kgen crd", object(crdKeys, ["inputs", "output"])),
    clientset: list("The targets of kgen clientset", clientsetSchema),
    runtime: list("The targets of kgen runtime", object(runtimeKeys, ["output", "package"])),
    docs: list("The targets of kgen docs", object(targetKeys, ["inputs", "output"])),
    jsonschema: list("The targets of kgen jsonschema", object(targetKeys, ["inputs", "output"])),
    rbac: list("The targets of kgen rbac", object(rbacKeys, ["inputs", "output"])),
    webhook: list("The targets of kgen webhook", object(webhookKeys, ["inputs", "output"])),
  } satisfies Keys<Config>),
};
