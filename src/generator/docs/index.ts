import { sortedGroups } from "../../core/index.js";
import { definePlugin } from "../plugin/index.js";
import { folderOf, INDEX, kindPages, noteOn, pageOf } from "./kind-pages.js";
import { table, text } from "./markdown.js";

export const docs = definePlugin({
  name: "docs",
  generate(context) {
    const blocks = ["# API reference"];
    for (const [folder, members] of sortedGroups(context.kinds, folderOf)) {
      const rows = sortedGroups(members, ({ kind }) => kind).map(([name, versions]) => {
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

function firstSentence(description: string): string {
  return description.trim().split(/(?<=\.)\s+(?=[A-Z])|\n\s*\n/)[0]!;
}
