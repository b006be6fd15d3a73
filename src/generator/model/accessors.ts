import type { Diagnostics } from "../common/diagnostics.js";
import { asIdentifier, camelCase, isIdentifier, NameScope, pascalCase } from "../common/identifiers.js";
import { apiVersionOf } from "../../core/index.js";
import type { GroupVersion, Kind } from "../sources/model.js";
import type { Overrides } from "./overrides.js";

/** `then` would make a client look like a promise; the rest are members of the base classes. */
const TAKEN_MEMBERS = [
  ...Object.getOwnPropertyNames(Object.prototype),
  ..."then transport restClient group start stop informerFor metadataInformerFor".split(" "),
];

export interface AccessorRequest extends GroupVersion {
  /** The source's own identifier for the group, if it has one. */
  groupIdentifier: string | undefined;
}

/** apiVersion → `farmV1`. `requests` is sorted, so the order of the inputs changes nothing. */
export function groupAccessors(
  requests: readonly AccessorRequest[],
  pins: Overrides["groups"] = {},
  diagnostics: Diagnostics,
): Map<string, string> {
  const pinned = checkPins(pins, requests, diagnostics);
  const spell = (prefix: string, { version }: GroupVersion): string =>
    asIdentifier(prefix + pascalCase(version));
  const short = (request: AccessorRequest): string => {
    const group = request.group || "core";
    return spell(
      pinned.get(group) ?? camelCase(request.groupIdentifier ?? group.split(".")[0] ?? ""),
      request,
    );
  };

  const wanting = new Map<string, AccessorRequest[]>();
  for (const request of requests)
    wanting.set(short(request), [...(wanting.get(short(request)) ?? []), request]);
  const keepsShortName = (request: AccessorRequest): boolean =>
    pinned.has(request.group || "core") || wanting.get(short(request))?.length === 1;

  const scope = new NameScope(TAKEN_MEMBERS);
  const accessors = new Map<string, string>();
  for (const request of requests.filter(keepsShortName))
    accessors.set(apiVersionOf(request), scope.claim(short(request)));
  for (const request of requests.filter((other) => !keepsShortName(other))) {
    accessors.set(apiVersionOf(request), scope.claim(spell(camelCase(request.group || "core"), request)));
  }

  for (const [name, parties] of wanting) {
    const renamed = parties.map(apiVersionOf).filter((apiVersion) => accessors.get(apiVersion) !== name);
    if (renamed.length === 0 || parties.some(({ group }) => pinned.has(group) && parties.length === 1))
      continue;
    const outcome = renamed.map((apiVersion) => `${apiVersion} is ${accessors.get(apiVersion)}()`).join(", ");
    diagnostics.warn({
      message: `the accessor ${name}() would be ambiguous, so ${outcome}`,
      fix: "choose shorter names under overrides.groups in the config, or use clientset.group(apiVersion)",
    });
  }
  return accessors;
}

function checkPins(
  pins: Readonly<Record<string, string>>,
  requests: readonly AccessorRequest[],
  diagnostics: Diagnostics,
): Map<string, string> {
  const groups = new Set(requests.map(({ group }) => group || "core"));
  const sound = new Map<string, string>();
  for (const [group, name] of Object.entries(pins)) {
    const subject = `the override for the group ${JSON.stringify(group)}`;
    if (!groups.has(group)) {
      diagnostics.error({
        message: `${subject} matches nothing`,
        fix: `use one of: ${[...groups].join(", ")}`,
      });
    } else if (!isIdentifier(name)) {
      diagnostics.error({
        message: `${subject} is not an identifier`,
        fix: "use letters and digits, such as east",
      });
    } else {
      sound.set(group, name);
    }
  }
  return sound;
}

/** Each kind's method on its GroupVersion's client: the plural, with the kind's own word breaks. */
export function resourceAccessors(kinds: readonly Kind[]): Map<Kind, string> {
  const scope = new NameScope(TAKEN_MEMBERS);
  return new Map(kinds.map((kind) => [kind, scope.claim(asIdentifier(camelCase(casedPlural(kind))))]));
}

/** `networkpolicies` of `NetworkPolicy` → `NetworkPolicies`. */
function casedPlural({ kind, plural }: Kind): string {
  let shared = 0;
  while (shared < plural.length && kind[shared]?.toLowerCase() === plural[shared]) shared++;
  return kind.slice(0, shared) + plural.slice(shared);
}
