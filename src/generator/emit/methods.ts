import type { PlannedKind } from "../model/declarations.js";
import { apiVersionOf } from "../../core/index.js";
import type { Kind, Method } from "../sources/model.js";
import { commentText, docComment } from "./jsdoc.js";
import { propertyKey, stringLiteral } from "./literals.js";
import type { TypePrinter } from "./type-printer.js";

const OPTIONS: Record<Method["verb"], string> = {
  get: "GetOptions",
  list: "ListOptions",
  stream: "LogOptions",
  create: "WriteOptions",
  update: "WriteOptions",
  patch: "WriteOptions",
  apply: "ApplyOptions",
};

/** The runtime's function and type for the core kinds that have `connect` subresources, whatever their source. */
const CONNECTIONS = new Map([
  ["pods", { value: "podConnections", type: "PodConnections" }],
  ["services", { value: "proxyConnections", type: "ProxyConnections" }],
  ["nodes", { value: "proxyConnections", type: "ProxyConnections" }],
]);

export function connectionsOf({ group, version, plural }: Kind): { value: string; type: string } | undefined {
  return group === "" && version === "v1" ? CONNECTIONS.get(plural) : undefined;
}

/** The descriptor's `methods`, from which the runtime builds what `printMethods` declares. */
export function describeMethods(kind: Kind): object | undefined {
  if (!kind.methods?.length) return undefined;
  const own = { apiVersion: apiVersionOf(kind), kind: kind.kind };
  return Object.fromEntries(
    kind.methods.map(({ name, verb, subresource, input }) => {
      const typeMeta = input === undefined ? own : input.typeMeta;
      return [name, { verb, subresource, input: sendsObject(verb) ? typeMeta : undefined }];
    }),
  );
}

export function printMethods(printer: TypePrinter, planned: PlannedKind): string {
  const { methods = [], plural } = planned.kind;
  const connections = connectionsOf(planned.kind);
  const connectionsType = connections && printer.file.runtime(connections.type);
  if (methods.length === 0) return connectionsType ?? "object";
  const lines = methods.map((method) => {
    const target = method.subresource === undefined ? plural : `${plural}/${method.subresource}`;
    const comment = docComment(
      [commentText(`Sends ${method.verb === "stream" ? "get" : method.verb} to \`${target}\`.`)],
      "    ",
    );
    // Unquoted, `new(…)` would declare a constructor.
    const name = method.name === "new" ? stringLiteral(method.name) : propertyKey(method.name);
    return `${comment}    ${name}(${printParameters(printer, planned, method)}): ${printResult(printer, planned, method)};\n`;
  });
  return `${connectionsType ? `${connectionsType} & ` : ""}{\n${lines.join("")}  }`;
}

function sendsObject(verb: Method["verb"]): boolean {
  return verb === "create" || verb === "update" || verb === "apply";
}

function printParameters(printer: TypePrinter, planned: PlannedKind, method: Method): string {
  const { file } = printer;
  const { verb, subresource, input } = method;
  const takesName = subresource !== undefined || !(sendsObject(verb) || verb === "list");
  const parameters = takesName ? ["name: string"] : [];
  if (verb === "patch") parameters.push(`patch: ${file.runtime("Patch")}<${planned.exports.types.local}>`);
  if (sendsObject(verb)) {
    const type = input === undefined ? planned.local : printer.reference(input.type, "written");
    const wrapper = verb === "apply" ? "DeepPartial" : input === undefined ? "Manifest" : "DeepReadonly";
    const optional = takesName && input !== undefined && printer.needsNothing(input.type);
    parameters.push(`object${optional ? "?" : ""}: ${file.runtime(wrapper)}<${type}>`);
  }
  return [...parameters, `options?: ${file.runtime(OPTIONS[verb])}`].join(", ");
}

function printResult(printer: TypePrinter, planned: PlannedKind, { verb, result }: Method): string {
  const { file, module } = printer;
  if (verb === "stream") return file.runtime("TextStream");
  if (result === "Status") return `Promise<${file.runtime("Status")}>`;
  const isOwn = result === undefined || result.type === planned.kind.typeId;
  const type = isOwn ? file.use(module, planned.exports.stored) : printer.reference(result.type, "stored");
  return `Promise<${verb === "list" ? `${file.runtime("ObjectList")}<${type}>` : type}>`;
}
