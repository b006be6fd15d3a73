import type { PlannedKind } from "../../model/declarations.js";
import type { Module } from "../../model/plan.js";
import type { PackageExport } from "./layout.js";

const ENTRY_POINTS = [
  ["", "`Clientset`, `InformerFactory`, `scheme`"],
  ["/<group>/<version>", "Types, descriptors and deep-copy helpers"],
  ["/<group>/<version>/schemas", "Run-time schemas and validators"],
  ["/runtime", "`connect`, `clientFor`, error guards such as `isNotFound`"],
] as const;

const EXTRAS: Record<PackageExport, string> = {
  controller: "`Manager`, controllers and webhooks",
  testing: "`FakeServer`, `startTestCluster`",
};

export function renderReadme(
  name: string,
  modules: readonly Module[],
  extras: readonly PackageExport[],
  typesOnly = false,
): string {
  const kinds = modules.flatMap((module) => module.kinds.map((planned) => ({ module, planned })));
  const rows = kinds.map(({ module, planned }) => [
    code(planned.kind.kind) + (planned.kind.deprecated === undefined ? "" : " (deprecated)"),
    code(module.apiVersion),
    planned.kind.scope,
    code(`${module.client?.accessor}().${planned.accessor}()`),
  ]);
  if (typesOnly) {
    const kindTable = table(
      ["Kind", "API version", "Scope"],
      rows.map((row) => row.slice(0, 3)),
    );
    return `# ${name.replaceAll("_", "\\_")}\n\nImport each kind from ${code(`${name}/<group>/<version>`)}.\n\n${kindTable}\n`;
  }
  const listable = kinds.filter(({ planned }) => planned.kind.verbs?.includes("list") ?? true);
  const shown = listable.find(({ planned }) => planned.kind.deprecated === undefined) ?? listable[0];
  const sections = [
    `# ${name.replaceAll("_", "\\_")}`,
    "Typed Kubernetes clients, listers and informers, as ES modules and CommonJS.",
    `\`\`\`sh\nnpm install ${name}\n\`\`\``,
    ...(shown === undefined ? [] : ["## Example", example(name, shown.module, shown.planned)]),
    "## Kinds",
    table(["Kind", "API version", "Scope", "Client"], rows),
    "## Entry points",
    table(
      ["Import", "Holds"],
      [...ENTRY_POINTS, ...extras.map((extra) => [`/${extra}`, EXTRAS[extra]] as const)].map(
        ([subpath, holds]) => [code(name + subpath), holds],
      ),
    ),
  ];
  return `${sections.join("\n\n")}\n`;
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
