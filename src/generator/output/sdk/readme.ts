import type { PlannedKind } from "../../model/declarations.js";
import type { Module } from "../../model/plan.js";
import type { EntryPoint } from "./layout.js";
import type { Origin } from "./origins.js";

interface Sdk {
  name: string;
  modules: readonly Module[];
  origins: readonly Origin[];
  /** The libraries that it exports. */
  entries: readonly EntryPoint[];
  typesOnly: boolean | undefined;
  /** The package of a shared runtime. */
  runtime: string | undefined;
}

type Row = readonly [subpath: string, holds: string];

const CLIENTS: readonly Row[] = [
  ["", "`Clientset`, `InformerFactory`, `scheme`"],
  ["/<group>/<version>", "Types, descriptors and deep-copy helpers"],
  ["/<group>/<version>/schemas", "Run-time schemas and validators"],
];

const TYPES: readonly Row[] = [
  ["", "`Kinds`, and the types of metadata"],
  ["/<group>/<version>", "Types and descriptors"],
];

const LIBRARIES: Record<EntryPoint, string> = {
  runtime: "`connect`, `clientFor`, error guards such as `isNotFound`",
  validation: "What validators return and throw",
  cel: "What validators evaluate CEL rules with",
  controller: "`Manager`, controllers and webhooks",
  react: "`KubernetesProvider`, `useList`, `useObject`. Needs React",
  testing: "`FakeServer`, `startTestCluster`",
};

export function renderReadme({ name, modules, origins, entries, typesOnly, runtime }: Sdk): string {
  const kinds = modules.flatMap((module) => module.kinds.map((planned) => ({ module, planned })));
  const rows = kinds.map(({ module, planned }) => [
    code(planned.kind.kind) + (planned.kind.deprecated === undefined ? "" : " (deprecated)"),
    code(module.apiVersion),
    planned.kind.scope,
    ...(typesOnly ? [] : [code(`${module.client?.accessor}().${planned.accessor}()`)]),
  ]);
  const listable = kinds.filter(({ planned }) => planned.kind.verbs?.includes("list") ?? true);
  const shown = listable.find(({ planned }) => planned.kind.deprecated === undefined) ?? listable[0];
  return page(name, [
    typesOnly
      ? "Kubernetes types and descriptors, which depend on no package."
      : "Typed Kubernetes clients, listers and informers, as ES modules and CommonJS.",
    `\`\`\`sh\nnpm install ${name}${runtime === undefined ? "" : ` ${runtime}`}\n\`\`\``,
    ...(shown === undefined || typesOnly ? [] : ["## Example", example(name, shown.module, shown.planned)]),
    "## Kinds",
    table(["Kind", "API version", "Scope", ...(typesOnly ? [] : ["Client"])], rows),
    "## Entry points",
    entryPoints(name, typesOnly ? TYPES : CLIENTS, entries),
    "## Generated from",
    table(
      ["Source", "Version", "Commit"],
      origins.map(({ label, source, version, commit }) => [
        source ? `${label} ${code(source)}` : label,
        ...[version, commit].map((text) => (text === undefined ? "" : code(text))),
      ]),
    ),
  ]);
}

export function renderRuntimeReadme(name: string, entries: readonly EntryPoint[]): string {
  return page(name, [
    `The runtime of the Kubernetes clients that were generated with ${code("--runtime")} ${code(name)}.`,
    entryPoints(name, [], entries),
  ]);
}

function page(name: string, sections: readonly string[]): string {
  return `# ${name.replaceAll("_", "\\_")}\n\n${sections.join("\n\n")}\n`;
}

function entryPoints(name: string, own: readonly Row[], entries: readonly EntryPoint[]): string {
  const rows = [...own, ...entries.map((entry): Row => [`/${entry}`, LIBRARIES[entry]])];
  return table(
    ["Import", "Holds"],
    rows.map(([subpath, holds]) => [code(name + subpath), holds]),
  );
}

function example(name: string, module: Module, { kind, accessor }: PlannedKind): string {
  const namespace = kind.scope === "Namespaced" ? '"default"' : "";
  return `\`\`\`ts
import { Clientset } from "${name}";
import { connect } from "${name}/runtime";

const transport = await connect(); // finds the cluster as kubectl does
const client = new Clientset(transport).${module.client?.accessor}().${accessor}(${namespace});

for await (const item of client.listAll()) {
  console.log(item.metadata.name);
}
await transport.close();
\`\`\``;
}

/** A name from a CRD must not end its code span or its table cell. */
function code(text: string): string {
  return `\`${text.replaceAll(/[`|\p{C}\p{Z}]/gu, "?")}\``;
}

function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = head.map((title, column) =>
    Math.max(title.length, ...rows.map((row) => row[column]!.length)),
  );
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column]!)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}
