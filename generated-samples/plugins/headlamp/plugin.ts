// Writes a Headlamp KubeObject class for each version of each kind.
import { definePlugin, type PluginKind } from "kgen/plugin";

export default definePlugin({
  name: "headlamp",
  generate({ kinds, emit }) {
    for (const kind of kinds)
      emit(`headlamp/${kind.plural}.${kind.version}.${kind.group || "core"}.ts`, moduleOf(kind));
  },
});

function moduleOf(kind: PluginKind): string {
  const getters = ["spec", "status"]
    .filter((field) => kind.schema.properties?.[field] !== undefined)
    .map((field) => `\n  get ${field}(): Stored["${field}"] {\n    return this.jsonData.${field};\n  }\n`);
  return `import { KubeObject, type KubeObjectInterface } from "@kinvolk/headlamp-plugin/lib/k8s/cluster";
import type { Stored${kind.typeName} as Stored } from ".${kind.module}";

type Json = Omit<Stored, "metadata"> & Pick<KubeObjectInterface, "metadata">;

export class ${kind.typeName} extends KubeObject<Json> {
  static kind = ${JSON.stringify(kind.kind)};
  static apiName = ${JSON.stringify(kind.plural)};
  static apiVersion = ${JSON.stringify(kind.apiVersion)};
  static isNamespaced = ${kind.scope === "Namespaced"};
  static isScalable = ${kind.subresources.scale !== undefined};
${getters.join("")}}
`;
}
