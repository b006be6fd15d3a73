// Writes the OpenShift console's K8sModel for each version of each kind, in a file for each API version.
import { definePlugin, type PluginKind } from "kgen/plugin";

export default definePlugin({
  name: "openshift",
  generate({ kinds, emit }) {
    for (const apiVersion of new Set(kinds.map((kind) => kind.apiVersion))) {
      const models = kinds.filter((kind) => kind.apiVersion === apiVersion).map(modelOf);
      const imports = 'import type { K8sModel } from "@openshift-console/dynamic-plugin-sdk";\n';
      emit(`models/${apiVersion}.ts`, [imports, ...models].join("\n"));
    }
  },
});

function modelOf({ typeName, kind, group, version, plural, scope, shortNames, builtin }: PluginKind): string {
  // ScaledObject and scaledobjects give ScaledObjects.
  const labelPlural = plural.replace(/./g, (letter, at: number) =>
    kind.charAt(at).toLowerCase() === letter ? kind.charAt(at) : letter,
  );
  const model = {
    apiGroup: group || undefined,
    apiVersion: version,
    kind,
    plural,
    namespaced: scope === "Namespaced",
    shortNames,
    crd: !builtin,
    label: kind,
    labelPlural,
    abbr: kind.replace(/[^A-Z]/g, "").slice(0, 4),
  };
  return `export const ${typeName}Model: K8sModel = ${JSON.stringify(model, undefined, 2)};\n`;
}
