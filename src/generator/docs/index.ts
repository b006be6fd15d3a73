import { compareText } from "../../core/index.js";
import { definePlugin, type PluginKind } from "../plugin/index.js";
import { folderOf, INDEX, kindPages, noteOn, pageOf } from "./kind-pages.js";
import { table, text } from "./markdown.js";

export const docs = definePlugin({
  name: "docs",
  generate(context) {
    const blocks = ["# API reference"];
    for (const [folder, members] of groupBy(context.kinds, folderOf)) {
      const rows = groupBy(members, ({ kind }) => kind).map(([name, versions]) => {
        for (const kind of versions) {
          for (const [part, page] of kindPages(kind, versions, context).entries())
            context.emit(`${folder}/${pageOf(kind, part)}`, page);
        }
        const links = versions.map(
          (kind) => `[${text(kind.version)}](${folder}/${pageOf(kind)})${noteOn(kind, versions)}`,
        );
        const { scope, schema } = versions.find(({ storage }) => storage) ?? versions[0]!;
        return [text(name), links.join("<br>"), scope, text(firstSentence(schema.description ?? ""))];
      });
      blocks.push(`## ${text(folder)}`, table(["Kind", "Versions", "Scope", "Description"], rows));
    }
    context.emit(INDEX, `${blocks.join("\n\n")}\n`);
  },
});

function groupBy(
  kinds: readonly PluginKind[],
  keyOf: (kind: PluginKind) => string,
): [string, PluginKind[]][] {
  const groups = new Map<string, PluginKind[]>();
  for (const kind of kinds) groups.set(keyOf(kind), [...(groups.get(keyOf(kind)) ?? []), kind]);
  return [...groups].sort(([a], [b]) => compareText(a, b));
}

function firstSentence(description: string): string {
  return description.trim().split(/(?<=\.)\s+(?=[A-Z])|\n\s*\n/)[0]!;
}
