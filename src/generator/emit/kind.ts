import type { PlannedKind } from "../model/declarations.js";
import { apiVersionOf, type KindDescriptor } from "../../core/index.js";
import type { Kind } from "../sources/model.js";
import { deprecationTag, docComment, paragraphsOf } from "./jsdoc.js";
import { stringLiteral, valueLiteral } from "./literals.js";
import { connectionsOf, describeMethods, printMethods } from "./methods.js";
import { exportPrefix, exportRenamed } from "./source-file.js";
import type { TypePrinter } from "./type-printer.js";

/** A kind's type, its descriptor, and the names that tie it to the runtime. */
export function printKind(printer: TypePrinter, planned: PlannedKind, typesOnly = false): string[] {
  const { file, module } = printer;
  const { kind, name, local, exports } = planned;
  const deprecated = deprecationTag(kind.deprecated);
  const comment = (summary: string): string => docComment([summary, deprecated]);
  const types = exports.types.local;
  const stored = file.use(module, exports.stored);
  const alias = (role: keyof typeof exports, generic: string, argument: string): string =>
    `${docComment([deprecated])}export type ${exports[role].local} = ${file.runtime(generic)}<${argument}>;\n`;

  const declaration =
    docComment([...paragraphsOf(planned.documentation), printer.link(planned), deprecated]) +
    printer.declaration(planned, "written");
  if (typesOnly) {
    return [
      declaration,
      comment(`Where the API serves ${name}, and under which names.`) +
        `${exportPrefix(planned)}const ${local} = ${valueLiteral(descriptorOf(kind))} as const;\n` +
        exportRenamed(planned, "value"),
      alias("list", "ObjectList", stored),
    ];
  }
  return [
    declaration,
    comment(`Describes ${name} to \`clientFor\`, informers and controllers.`) +
      `${exportPrefix(planned)}const ${local}: ${file.runtime("KindDescriptor")}<${types}> = ${printDescriptor(printer, kind)};\n` +
      exportRenamed(planned, "value"),
    docComment([`What the runtime's generic types need to know about ${name}.`]) +
      `export interface ${types} {\n` +
      `  object: ${local};\n` +
      `  stored: ${stored};\n` +
      `  scope: "${kind.scope}";\n` +
      `  verbs: ${printVerbs(printer, kind)};\n` +
      `  fields: ${kind.selectableFields.map(stringLiteral).join(" | ") || "never"};\n` +
      `  builtin: ${kind.builtin === true};\n` +
      `  methods: ${printMethods(printer, planned)};\n` +
      "}\n",
    alias("list", "ObjectList", stored) +
      alias("client", "ResourceClient", types) +
      (isInformable(kind) ? alias("lister", "Lister", types) + alias("informer", "Informer", types) : ""),
    comment(`A mutable copy of the ${name} that shares nothing with it.`) +
      `export const ${exports.deepCopy.local}: ${file.runtime("DeepCopy")}<${types}> = /* @__PURE__ */ ${file.runtime("deepCopyFor", "value")}<${types}>();\n`,
  ];
}

export function isInformable({ verbs }: Kind): boolean {
  return verbs === undefined || (verbs.includes("list") && verbs.includes("watch"));
}

function printVerbs({ file }: TypePrinter, { verbs, subresources }: Kind): string {
  if (verbs !== undefined) return verbs.map(stringLiteral).join(" | ") || "never";
  const groups = [
    "StandardVerb",
    ...(subresources.status ? ["StatusVerb"] : []),
    ...(subresources.scale ? ["ScaleVerb"] : []),
  ];
  return groups.map((group) => file.runtime(group)).join(" | ");
}

function printDescriptor({ file }: TypePrinter, kind: Kind): string {
  const data = valueLiteral(descriptorOf(kind));
  const connections = connectionsOf(kind);
  // A descriptor never fits on one line, so its last is the closing brace.
  return connections
    ? `${data.slice(0, -1)}  connections: ${file.runtime(connections.value, "value")},\n}`
    : data;
}

/** Spells every key out, so that the order of keys in the input changes nothing. */
export function descriptorOf(
  kind: Kind,
): Record<Exclude<keyof KindDescriptor, `~${string}` | "connections">, unknown> {
  const { status, scale } = kind.subresources;
  return {
    apiVersion: apiVersionOf(kind),
    kind: kind.kind,
    group: kind.group,
    version: kind.version,
    plural: kind.plural,
    singular: kind.singular,
    listKind: kind.listKind,
    scope: kind.scope,
    subresources: {
      status: status || undefined,
      scale: scale && {
        specReplicasPath: scale.specReplicasPath,
        statusReplicasPath: scale.statusReplicasPath,
        labelSelectorPath: scale.labelSelectorPath,
      },
    },
    shortNames: kind.shortNames,
    categories: kind.categories,
    printerColumns: kind.printerColumns.map(({ name, type, jsonPath, description, format, priority }) => ({
      name,
      type,
      jsonPath,
      description,
      format,
      priority,
    })),
    printerColumnsUnknown: kind.builtin ? undefined : kind.printerColumnsUnknown,
    selectableFields: kind.selectableFields,
    builtin: kind.builtin || undefined,
    verbs: kind.verbs,
    methods: describeMethods(kind),
  };
}
