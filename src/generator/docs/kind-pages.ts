import { toYaml } from "../emit/crd/yaml.js";
import type { PluginContext, PluginKind } from "../plugin/index.js";
import { constraintsOf } from "./constraints.js";
import { smallestExample } from "./example.js";
import { anchorMaker, code, codeBlock, paragraphs, table, text } from "./markdown.js";
import { type Section, sectionsOf } from "./sections.js";

/** GitHub renders no more than 500 KiB of a file. The rest is for the header, and for links between parts. */
const PAGE_BYTES = 400_000;

export const INDEX = "README.md";

export function folderOf({ group }: PluginKind): string {
  return group || "core";
}

/** A kind that is too large for one page goes on in further parts. */
export function pageOf({ kind, version }: PluginKind, part = 0): string {
  return `${kind.toLowerCase()}_${version}${part === 0 ? "" : `.${part + 1}`}.md`;
}

/** The text of each part. */
export function kindPages(
  kind: PluginKind,
  versions: readonly PluginKind[],
  context: PluginContext,
): string[] {
  const { schema } = kind;
  const head = {
    apiVersion: { type: "string", enum: [kind.apiVersion] },
    kind: { type: "string", enum: [kind.kind] },
    metadata: { type: "object" },
  } as const;
  const required = [...Object.keys(head), ...(schema.required ?? [])];
  const root = { ...schema, required, properties: { ...schema.properties, ...head } };
  const sections = sectionsOf(root, context.kubernetesType);
  const opening = introduction(kind, versions);

  const parts: Section[][] = [[]];
  let size = Buffer.byteLength(opening);
  for (const section of sections) {
    const bytes = Buffer.byteLength(section.render(({ path }) => path)) + 4 * section.path.length;
    if (size + bytes > PAGE_BYTES && parts.at(-1)!.length > 0) {
      parts.push([]);
      size = 0;
    }
    parts.at(-1)!.push(section);
    size += bytes;
  }

  const titleOf = (part: number): string => (part === 0 ? kind.kind : `${kind.kind}, part ${part + 1}`);
  const places = new Map<Section, { part: number; anchor: string }>();
  for (const [part, members] of parts.entries()) {
    const anchorOf = anchorMaker();
    for (const heading of [titleOf(part), ...(part === 0 ? ["Example"] : [])]) anchorOf(heading);
    for (const section of members)
      places.set(section, { part, anchor: anchorOf(section.parent ? section.path : "Fields") });
  }

  return parts.map((members, part) => {
    const linkTo = (section: Section): string => {
      const place = places.get(section)!;
      return `${place.part === part ? "" : pageOf(kind, place.part)}#${place.anchor}`;
    };
    const blocks = members.flatMap((section) => {
      const { path, parent } = section;
      if (parent === undefined) return ["## Fields", section.render(linkTo), ...rulesOf(kind)];
      const up = `In [${parent.parent ? code(parent.path) : text(kind.kind)}](${linkTo(parent)}).`;
      return [`### ${code(path)}`, up, section.render(linkTo)];
    });
    const crumbs = [`[All kinds](../${INDEX})`, code(kind.apiVersion)];
    if (parts.length > 1)
      crumbs.push(...parts.map((_, other) => `[Part ${other + 1}](${pageOf(kind, other)})`));
    const page = [`# ${text(titleOf(part))}`, crumbs.join(" · "), part === 0 ? opening : "", ...blocks];
    return `${page.filter(Boolean).join("\n\n")}\n`;
  });
}

function rulesOf({ schema }: PluginKind): string[] {
  const name = schema.properties?.["metadata"]?.properties?.["name"] ?? {};
  return Object.entries({ "The whole object": schema, [code("metadata.name")]: name }).flatMap(
    ([subject, part]) => {
      const constraints = constraintsOf(part);
      return constraints === "" ? [] : [`${subject}:`, constraints];
    },
  );
}

function introduction(kind: PluginKind, versions: readonly PluginKind[]): string {
  const { deprecated, schema, subresources } = kind;
  const list = (names: readonly string[]): string => names.map(code).join(", ");
  const served = versions.map(
    (other) =>
      (other === kind ? `**${text(kind.version)}**` : `[${text(other.version)}](${pageOf(other)})`) +
      noteOn(other, versions),
  );
  const facts = Object.entries({
    Scope: kind.scope,
    Plural: code(kind.plural),
    "Short names": list(kind.shortNames),
    Categories: list(kind.categories),
    Subresources: list(Object.keys(subresources)),
    "Selectable fields": list(kind.selectableFields),
    Versions: served.join(", "),
  }).filter(([, value]) => value !== "");
  const { object, faults } = smallestExample(kind);
  const unmet = faults.map(({ path, message }) => `- ${path && `${code(path)}: `}${text(message)}`);
  return [
    deprecated && `> **This version is deprecated.** ${text(deprecated.warning ?? "")}`.trimEnd(),
    ...paragraphs(schema.description ?? ""),
    table(
      facts.map(([label]) => label),
      [facts.map(([, value]) => value)],
    ),
    "## Example",
    unmet.length === 0 ? "The smallest valid object:" : "A start, which is not yet valid:",
    codeBlock("yaml", toYaml(object)),
    unmet.join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function noteOn({ storage, deprecated }: PluginKind, versions: readonly PluginKind[]): string {
  const notes = [storage && versions.length > 1 && "stored", deprecated && "deprecated"].filter(Boolean);
  return notes.length === 0 ? "" : ` (${notes.join(", ")})`;
}
