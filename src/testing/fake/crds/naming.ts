import { type Crd, type CrdNames, isEstablished } from "../../../schema/index.js";
import type { Backend } from "../call.js";
import { setCondition } from "../conditions.js";
import { type ApiObject, timestamp } from "../objects.js";
import { CRDS } from "./crd.js";

const NAMES = [
  ["plural", "PluralConflict"],
  ["singular", "SingularConflict"],
  ["shortNames", "ShortNamesConflict"],
  ["kind", "KindConflict"],
  ["listKind", "ListKindConflict"],
] as const;

/** Kinds and resources are named apart, so only names of one sort can clash. */
function namesLike(
  key: keyof CrdNames,
  { plural, singular, shortNames = [], kind, listKind }: CrdNames,
): unknown[] {
  return key === "kind" || key === "listKind" ? [kind, listKind] : [plural, singular, ...shortNames];
}

/** Gives a CRD, in place, those of its names that no other in its group has, and establishes it if that is all. */
export function establish({ storage, clock }: Backend, object: ApiObject): void {
  const { metadata, spec, status } = object as Crd;
  const others = (storage.list(CRDS) as Crd[]).filter(
    (other) => other.spec.group === spec.group && other.metadata.name !== metadata.name,
  );
  const accepted: CrdNames = { ...status.acceptedNames, categories: spec.names.categories ?? [] };
  let conflict: { reason: string; message: string } | undefined;
  for (const [key, reason] of NAMES) {
    const taken = others.flatMap((other) => namesLike(key, other.status.acceptedNames));
    const clashes = [spec.names[key] ?? []].flat().filter((name) => taken.includes(name));
    const text = clashes.map((name) => `${JSON.stringify(name)} is already in use`).join(", ");
    if (clashes.length > 0) conflict = { reason, message: clashes.length > 1 ? `[${text}]` : text };
    else Object.assign(accepted, { [key]: spec.names[key] ?? [] });
  }
  status.acceptedNames = accepted;
  const now = timestamp(clock);
  const outcome = conflict ?? { reason: "NoConflicts", message: "no conflicts found" };
  setCondition(object, { type: "NamesAccepted", status: conflict ? "False" : "True", ...outcome }, now);
  if (isEstablished(object)) return;
  const established = conflict
    ? ({ status: "False", reason: "NotAccepted", message: "not all names are accepted" } as const)
    : ({
        status: "True",
        reason: "InitialNamesAccepted",
        message: "the initial names have been accepted",
      } as const);
  setCondition(object, { type: "Established", ...established }, now);
}
