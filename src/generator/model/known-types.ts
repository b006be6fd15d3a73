// Reads the table of Kubernetes' types. A run needs few of them, so each is parsed when it is first asked for.
import type { GroupVersion } from "../sources/model.js";
import { KNOWN_TYPES, TYPES_BY_FIELD, TYPES_IN_FIELD } from "./known-types-table.js";

/** One of Kubernetes' own types, with the fields of every release that kgen knows. */
export interface KnownType extends GroupVersion {
  name: string;
  fields: ReadonlyMap<string, KnownField>;
}

interface KnownField {
  /** Undefined where releases disagree. */
  required: boolean | undefined;
  /** CRDs from older releases lack it. */
  isRecent: boolean;
  /** `[` for each list and `{` for each map around the element, from the outside in. */
  containers: string;
  /** A known type's name, a JSON Schema type, `either` for int-or-string, or `any`. */
  element: string;
}

const byName = new Map<string, KnownType>();

export function knownType(name: string): KnownType | undefined {
  let type = byName.get(name);
  const line = type === undefined && Object.hasOwn(KNOWN_TYPES, name) ? KNOWN_TYPES[name] : undefined;
  if (line !== undefined) byName.set(name, (type = parse(name, line)));
  return type;
}

/** The types that have all of these fields, and could be recognised by no more. */
export function typesWithFields(fields: readonly string[]): KnownType[] {
  const types: KnownType[] = [];
  let rarest: string | undefined;
  for (const field of fields) {
    if (!Object.hasOwn(TYPES_BY_FIELD, field)) return types;
    if (rarest === undefined || TYPES_BY_FIELD[field]!.length < rarest.length) rarest = TYPES_BY_FIELD[field];
  }
  for (const name of rarest?.split(" ") ?? []) {
    const line = KNOWN_TYPES[name]!;
    if (parseInt(line) <= fields.length && fields.every((field) => line.includes(` ${field}:`)))
      types.push(knownType(name)!);
  }
  return types;
}

/** Whether Kubernetes keeps the type in some field of this name. */
export function isHeldBy(field: string, { name }: KnownType): boolean {
  return Object.hasOwn(TYPES_IN_FIELD, field) && TYPES_IN_FIELD[field]!.split(" ").includes(name);
}

function parse(name: string, line: string): KnownType {
  const words = line.split(" ");
  const [group = "", version = ""] = words[1]!.split("/");
  const fields = new Map<string, KnownField>();
  for (const word of words.slice(2)) {
    const parts = word.split(":");
    const form = parts[1]!;
    const marks = parts[2]!;
    const depth = Math.max(form.lastIndexOf("["), form.lastIndexOf("{")) + 1;
    fields.set(parts[0]!, {
      required: marks.includes("?") ? undefined : marks.includes("!"),
      isRecent: marks.includes("+"),
      containers: form.slice(0, depth),
      element: form.slice(depth),
    });
  }
  return { name, group, version, fields };
}
