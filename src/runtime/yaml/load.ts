import { MAX_DEPTH, MAX_EXPANSION } from "./limits.js";
import { resolveExactScalar } from "./scalars.js";

/** Hears where each key, value and item opens, and what it was when it closes. */
export type Listener = (
  event: "open" | "close",
  state: { line: number; position: number; lineStart: number; result: unknown },
) => void;

/** Callers bring js-yaml, so that the generator can load it only for what its shortcut does not read. */
export interface JsYaml {
  FAILSAFE_SCHEMA: { extend(types: { implicit: object[]; explicit: object[] }): object };
  Type: new (tag: string, options: object) => object;
  load(text: string, options: object): unknown;
}

let schema: object | undefined;

/**
 * Parses one document as kubectl does, with a bigint for each integer beyond 2^53. What it throws quotes the text,
 * so show only what `asYamlFault` makes of it.
 */
export function parseYaml(
  library: JsYaml,
  text: string,
  repeatedKeys: "refuse" | "last wins",
  listener?: Listener,
): unknown {
  return library.load(text, {
    schema: (schema ??= kubectlSchema(library)),
    json: repeatedKeys === "last wins",
    listener,
    maxDepth: MAX_DEPTH,
    maxTotalMergeKeys: MAX_EXPANSION,
  });
}

function kubectlSchema({ FAILSAFE_SCHEMA, Type }: JsYaml): object {
  const valueOf = (text: string | null): unknown => resolveExactScalar(text ?? "");
  const scalar = (name: string, resolve: (text: string) => boolean, construct = valueOf): object =>
    new Type(`tag:yaml.org,2002:${name}`, { kind: "scalar", resolve, construct });
  // Like kubectl, read past a tag that means nothing here.
  const otherTags = ["scalar", "sequence", "mapping"].map((kind) => new Type("", { kind, multi: true }));
  return FAILSAFE_SCHEMA.extend({
    implicit: [
      scalar("merge", (text) => text === "<<"),
      scalar("resolved", (text) => valueOf(text) !== text),
    ],
    explicit: [
      ...["null", "bool", "int", "float"].map((name) => scalar(name, () => true)),
      scalar("binary", (text) => decodeBinary(text) !== undefined, decodeBinary),
      ...otherTags,
    ],
  });
}

/** JSON has no bytes, so kubectl sends them as text. Undefined if they are not base64 of UTF-8. */
function decodeBinary(base64: string | null): string | undefined {
  try {
    const bytes = Uint8Array.from(atob(base64 ?? ""), (byte) => byte.charCodeAt(0));
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
