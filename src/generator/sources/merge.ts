import { type Diagnostics, formatLocation } from "../common/diagnostics.js";
import { apiVersionOf, compareText, isEqual } from "../../core/index.js";
import type { Kind, Model } from "./model.js";

/** The models side by side. Where two describe one named type, the first is kept. */
export function combineModels(models: readonly Model[]): Model {
  return {
    kinds: models.flatMap((model) => model.kinds),
    types: new Map(models.toReversed().flatMap((model) => [...model.types])),
  };
}

/** Keeps one of identical kinds, reports different ones, and sorts, so that input order changes nothing. */
export function mergeKinds(kinds: readonly Kind[], diagnostics: Diagnostics): Kind[] {
  const byName = new Map<string, Kind>();
  const byCrd = new Map<string, Kind>();
  const byPlural = new Map<string, Kind>();
  const reported = new Set<string>();
  const first = (index: Map<string, Kind>, key: string, kind: Kind): Kind => {
    if (!index.has(key)) index.set(key, kind);
    return index.get(key) ?? kind;
  };

  for (const kind of kinds) {
    const name = `${kind.kind}.${kind.group || "core"}`;
    const twin = first(byName, `${apiVersionOf(kind)} ${kind.kind}`, kind);
    const sibling = kind.crdVersions === undefined ? kind : first(byCrd, name, kind);
    const [other, where] =
      sibling.crdVersions?.join() === kind.crdVersions?.join()
        ? [
            twin,
            twin === kind
              ? undefined
              : firstDifference(definitionOf(twin), definitionOf(kind), [kind.version]),
          ]
        : [sibling, "their versions"];
    if (where !== undefined && !reported.has(name)) {
      reported.add(name);
      diagnostics.error({
        location: kind.location,
        message: `${name} has two different definitions, here and at ${formatLocation(other.location)}; they differ in ${where}`,
        fix: "remove one of them from the inputs",
      });
    }
    const namesake = first(byPlural, `${apiVersionOf(kind)} ${kind.plural}`, kind);
    if (namesake.kind !== kind.kind) {
      diagnostics.error({
        location: kind.location,
        message: `${kind.kind} and ${namesake.kind} (${formatLocation(namesake.location)}) have the same plural, ${kind.plural}`,
        fix: "give each kind its own plural, or remove one of them from the inputs",
      });
    }
  }
  return [...byName].sort(([a], [b]) => compareText(a, b)).map(([, kind]) => kind);
}

function definitionOf(kind: Kind): object {
  return { ...kind, location: undefined, crd: undefined };
}

function firstDifference(
  a: unknown,
  b: unknown,
  path: readonly string[],
  compared = new Map<object, Set<object>>(),
): string | undefined {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) {
    return isEqual(a ?? null, b ?? null) ? undefined : path.join(".");
  }
  // Schemas share their parts, and may contain themselves.
  const partners = compared.get(a) ?? new Set();
  if (partners.has(b)) return undefined;
  compared.set(a, partners.add(b));
  if (Array.isArray(a) !== Array.isArray(b)) return path.join(".");
  for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
    const found = firstDifference(Reflect.get(a, key), Reflect.get(b, key), [...path, key], compared);
    if (found !== undefined) return found;
  }
  return undefined;
}
