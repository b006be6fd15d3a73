// Tells a misspelt marker from one that is meant for another tool.
import { editDistance } from "../../common/suggest.js";
import { SPELLINGS } from "./table.js";

/** Markers of other tools that start like ours, or are a slip away from one. Each covers its sub-markers. */
const FOREIGN_MARKERS: readonly string[] = [
  "kubebuilder:rbac",
  "kubebuilder:webhook",
  "kubebuilder:webhookconfiguration",
  "kubebuilder:scaffold",
  "kubebuilder:docs-gen",
  "kubebuilder:object:generate",
  "kubebuilder:ac",
  // Kubebuilder 1.
  "kubebuilder:controller",
  "kubebuilder:informers",
  // Istio's generator of CRDs from protobuf.
  "kubebuilder:altName",
  "kubebuilder:duration-validation",
  "kubebuilder:list-value-validation",
  "kubebuilder:map-value-validation",
  "kubebuilder:validation:IgnoreSubValidation",
  "k8s:minItems",
  "genclient:noApply",
  "groupGoPackage",
  "defaulter",
];

/** Whatever starts with one of these is either in our table, or foreign, or a mistake. */
const OUR_NAMESPACES = /^(?:kubebuilder|genclient|kgen(?=:))(?::|$)/i;

export type Misspelling = { suggestion: string | undefined };

/** Judges a marker that is not in the table. `head` is its text between the plus and the first `=`. */
export function misspellingOf(head: string): Misspelling | undefined {
  if (FOREIGN_MARKERS.some((name) => head === name || head.startsWith(`${name}:`))) return undefined;
  const ours = OUR_NAMESPACES.test(head);
  const suggestion = suggestMarker(head, ours);
  return ours || suggestion !== undefined ? { suggestion } : undefined;
}

function suggestMarker(head: string, ours: boolean): string | undefined {
  const names = [...SPELLINGS.keys(), ...FOREIGN_MARKERS.filter((name) => OUR_NAMESPACES.test(name))];
  const word = head.replace(/\s.*/, "").replace(/[:.,;]$/, "");
  const withoutArgument = word.replace(/:[^:]*$/, "");
  const takesArguments = names.filter((name) => SPELLINGS.get(name)?.definition.arguments !== undefined);
  // validation-gen and its kin keep adding `k8s:` markers that are two letters from each other.
  const near = word.startsWith("k8s:")
    ? slipFor(word, names, 1)
    : (slipFor(word, names) ?? slipFor(withoutArgument, [...takesArguments, "kubebuilder:rbac"]));
  return (
    near ?? (ours ? (sameLastSegment(word, names) ?? sameLastSegment(withoutArgument, names)) : undefined)
  );
}

/** For a marker under the wrong prefix: `kubebuilder:validation:Default`, `kubebuilder:Minimum`. */
function sameLastSegment(word: string, names: readonly string[]): string | undefined {
  const last = (name: string): string => name.slice(name.lastIndexOf(":") + 1).toLowerCase();
  const matches = names.filter((name) => last(name) === last(word));
  return matches.find((name) => name.startsWith("kubebuilder:")) ?? matches[0];
}

/** The candidate that `word` is most likely a slip for. Stricter than `closest`: an unknown marker may be another tool's. */
export function slipFor(
  word: string,
  candidates: readonly string[],
  limit = word.length < 10 ? 1 : 2,
): string | undefined {
  let best: string | undefined;
  let least = limit + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= least) continue;
    const edits = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}
