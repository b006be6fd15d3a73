// Comment lines → the markers of one package, type or field.
import type { Diagnostics, Location } from "../../common/diagnostics.js";
import { isEqual } from "../../../core/index.js";
import type { CommentLine } from "./declarations.js";
import { MarkerSyntaxError, parseArguments, parseAsWritten, parseValue, type ValueTypes } from "./grammar.js";
import { reportIgnored } from "./ignored.js";
import { misspellingOf, slipFor } from "./spelling.js";
import {
  type MarkerDefinition,
  type MarkerName,
  type MARKERS,
  SPELLINGS,
  type Spelling,
  type Target,
  type ValueDefinition,
} from "./table.js";

type ValueOf<V> = V extends ValueDefinition
  ? | (V extends { choices: readonly (infer Choice)[] } ? Choice : ValueTypes[V["type"]])
    | (V extends { optional: true } ? undefined : never)
  : never;

export type ArgumentsOf<A> = { [Name in keyof A]: ValueOf<A[Name]> };

type ValueOfMarker<M> = M extends { value: infer V }
  ? ValueOf<V>
  : M extends { arguments: infer A }
    ? ArgumentsOf<A>
    : true;

type MarkerValue<N extends MarkerName> = ValueOfMarker<(typeof MARKERS)[N]>;

export interface Marker<N extends MarkerName = MarkerName> {
  name: N;
  /** As it was written, for messages: `+k8s:listType`. */
  label: string;
  value: MarkerValue<N>;
  /** Its value, with numbers and booleans as their text. */
  written?: unknown;
  location: Location;
}

export class Markers {
  readonly list: readonly Marker[];
  /** Those that apply to a list's elements. */
  readonly items: Markers | undefined;

  constructor(list: readonly Marker[], items: readonly Marker[] = []) {
    this.list = list;
    this.items = items.length === 0 ? undefined : new Markers(items);
  }

  all<N extends MarkerName>(name: N): Marker<N>[] {
    return this.list.filter((marker): marker is Marker & Marker<N> => marker.name === name);
  }

  last<N extends MarkerName>(name: N): Marker<N> | undefined {
    return this.all(name).at(-1);
  }

  has(...names: MarkerName[]): boolean {
    return this.list.some((marker) => names.includes(marker.name));
  }
}

const DECLARATION = /^\s*(?:export )?(?:type|interface) \w+ ?(?:[=<{]|\S+(?: ?\{.*)?$)|`json:"/;

/** Markers that Kubernetes' own generators also read in places where controller-gen does not. */
const READ_ELSEWHERE = /^(?:k8s:|enum$|patch)/;

interface MarkerText {
  spelling: Spelling | undefined;
  /** Its name if it is in the table, or else all that stands before the first `=`. */
  head: string;
  /** Its value or its arguments. */
  rest: string | undefined;
}

function splitMarker(text: string): MarkerText | undefined {
  let line = text.trim();
  if (!/^\+[A-Za-z]/.test(line)) return undefined;
  if (line.startsWith("+k8s:")) line = line.replace(/\s*#.*/, "");
  const equals = line.indexOf("=");
  const head = line.slice(1, equals < 0 ? undefined : equals);
  const rest = equals < 0 ? undefined : line.slice(equals + 1);
  if (SPELLINGS.has(head) || rest === undefined) return { spelling: SPELLINGS.get(head), head, rest };

  // `name:argument=value`, or `name:=value`.
  const colon = head.lastIndexOf(":");
  const [name, argument] = [head.slice(0, Math.max(colon, 0)), head.slice(colon + 1)];
  const spelling = SPELLINGS.get(name);
  if (spelling?.definition.arguments !== undefined)
    return { spelling, head: name, rest: `${argument}=${rest}` };
  if (spelling?.definition.value !== undefined || (spelling !== undefined && argument === "")) {
    return { spelling, head: name, rest };
  }
  return { spelling: undefined, head, rest };
}

/** True for a marker that only a package can carry, wherever it stands. */
export function isPackageMarker({ text }: CommentLine): boolean {
  const on = splitMarker(text)?.spelling?.definition.on;
  return on !== undefined && on.includes("package") && !on.includes("type");
}

export function reportStrayMarkers(lines: readonly CommentLine[], diagnostics: Diagnostics): void {
  for (const { text, location } of lines) {
    const { spelling, head } = splitMarker(text) ?? {};
    if (spelling === undefined) continue;
    const fix = `give it a line of its own, in the comment directly above a ${spelling.definition.on.join(" or a ")}`;
    reportIgnored(diagnostics, { message: `+${head} has no effect where it stands`, location, fix });
  }
}

export function readMarkers(
  lines: readonly CommentLine[],
  target: Target,
  diagnostics: Diagnostics,
): Markers {
  const own: Marker[] = [];
  const items: Marker[] = [];
  for (const [index, { text, location }] of lines.entries()) {
    const split = splitMarker(text);
    if (split === undefined) {
      reportBrokenStart({ text, location }, diagnostics);
      continue;
    }
    if (target === "package" && !isPackageMarker({ text, location }) && isAboveDisabledCode(lines, index))
      continue;
    const marker = readMarker(split, target, location, diagnostics);
    if (marker === undefined) continue;
    const list = split.spelling?.items === true ? items : own;
    if (split.spelling?.definition.repeats !== true) checkRepeat(marker, list, diagnostics);
    list.push(marker);
  }
  return new Markers(own, items);
}

/** True if a later line of the same comment is a declaration that has been commented out. */
function isAboveDisabledCode(lines: readonly CommentLine[], index: number): boolean {
  for (let at = index + 1; lines[at]?.location.line === (lines[at - 1]?.location.line ?? 0) + 1; at += 1)
    if (DECLARATION.test(lines[at]?.text ?? "")) return true;
  return false;
}

/** `+ optional` is a slip. A marker without its plus is prose, and is how people switch one off. */
function reportBrokenStart({ text, location }: CommentLine, diagnostics: Diagnostics): void {
  const rest = /^\s*(?:\+\s+|(?=kubebuilder:|genclient(?::|$)))(.*)/.exec(text)?.[1];
  const { spelling, head } = (rest === undefined ? undefined : splitMarker(`+${rest}`)) ?? {};
  if (spelling === undefined) return;
  const message = `${head} is not read as a marker`;
  if (/^\s*\+/.test(text))
    reportIgnored(diagnostics, { message, location, fix: `write +${head}, with no space after the plus` });
  else diagnostics.warn({ message, location, fix: `write +${head}, if it is meant to apply` });
}

function readMarker(
  { spelling, head, rest }: MarkerText,
  target: Target,
  location: Location,
  diagnostics: Diagnostics,
): Marker | undefined {
  const label = `+${head}`;
  if (spelling === undefined) {
    reportUnknown(head, target, location, diagnostics);
    return undefined;
  }
  const { name, definition } = spelling;
  if (!definition.on.includes(target)) {
    const fix = `move it to the comment directly above a ${definition.on.join(" or a ")}`;
    if (!READ_ELSEWHERE.test(head))
      reportIgnored(diagnostics, { message: `${label} has no effect on a ${target}`, location, fix });
    return undefined;
  }
  try {
    const value = readValue(name, definition, rest, (argument, suggestion) => {
      const fix = `did you mean ${suggestion}?`;
      reportIgnored(diagnostics, { message: `${label} has no argument named ${argument}`, location, fix });
    });
    const written =
      value === undefined ? value : definition.value && parseAsWritten(rest ?? "", definition.value.type);
    return { name, label, value, written, location } as Marker;
  } catch (error) {
    if (!(error instanceof MarkerSyntaxError)) throw error;
    diagnostics.error({ message: `${label}: ${error.message}`, location });
    return undefined;
  }
}

function reportUnknown(head: string, target: Target, location: Location, diagnostics: Diagnostics): void {
  if (target === "type" && (head === "nonNamespaced" || head === "readonly")) {
    const fix = `write +genclient:${head}`;
    return reportIgnored(diagnostics, { message: `+${head} is not read by client-gen`, location, fix });
  }
  const misspelling = misspellingOf(head);
  if (misspelling === undefined) return;
  const { suggestion } = misspelling;
  const takesValue = suggestion !== undefined && SPELLINGS.get(suggestion)?.definition.value !== undefined;
  const fix =
    suggestion === undefined
      ? "see docs/markers.md for the markers that kgen reads"
      : `did you mean +${suggestion}${takesValue ? "=…" : ""}?`;
  reportIgnored(diagnostics, { message: `unknown marker +${head}`, location, fix });
}

type OnUnknownArgument = (name: string, suggestion: string) => void;

function readValue(
  name: MarkerName,
  definition: MarkerDefinition,
  text: string | undefined,
  onUnknown: OnUnknownArgument,
): unknown {
  if (definition.arguments !== undefined) return readArguments(text ?? "", definition.arguments, onUnknown);
  const { value } = definition;
  if (value === undefined) {
    if (text === undefined || text === "" || (text === "true" && !name.startsWith("genclient"))) return true;
    throw new MarkerSyntaxError(`takes no value, so remove "=${text}"`);
  }
  if (text !== undefined && text.trim() !== "")
    return checkChoice(parseValue(text, value.type), value, "the value");
  if (value.optional === true) return undefined;
  throw new MarkerSyntaxError('needs a value after "="');
}

/** Reads `a=1,b=x;y` against the arguments that a marker takes. Throws `MarkerSyntaxError`. */
export function readArguments<const A extends Readonly<Record<string, ValueDefinition>>>(
  text: string,
  definitions: A,
  onUnknown: OnUnknownArgument = (name, suggestion) => {
    throw new MarkerSyntaxError(`there is no argument named ${name}; did you mean ${suggestion}?`);
  },
): ArgumentsOf<A> {
  const known = new Map<string, ValueDefinition>(Object.entries(definitions));
  const values = parseArguments(text, (name) => known.get(name)?.type ?? "strings");
  const names = [...known.keys()];
  for (const name of values.keys()) {
    if (known.has(name)) continue;
    onUnknown(name, slipFor(name, names, 2) ?? `one of ${names.join(", ")}`);
    values.delete(name);
  }
  for (const [name, definition] of known) {
    if (values.has(name)) checkChoice(values.get(name), definition, name);
    else if (definition.optional !== true) throw new MarkerSyntaxError(`needs the argument ${name}`);
  }
  return Object.fromEntries(values) as ArgumentsOf<A>;
}

function checkChoice(value: unknown, { choices }: ValueDefinition, what: string): unknown {
  if (choices === undefined || choices.includes(value as string)) return value;
  const allowed = choices.filter((choice) => choice !== "").join(", ");
  throw new MarkerSyntaxError(`${what} must be one of ${allowed}, not ${String(value)}`);
}

function checkRepeat(marker: Marker, earlier: readonly Marker[], diagnostics: Diagnostics): void {
  const other = earlier.find(({ name, value }) => name === marker.name && !isEqual(value, marker.value));
  if (other === undefined) return;
  if (!/:validation:(?!Type)|:example|:title/.test(marker.name))
    return reportContradiction(marker, other, diagnostics);
  // Published APIs restate a bound or a pattern, and controller-gen keeps the last.
  const problem = {
    message: `${spell(other)} is replaced by ${spell(marker)} ${placeOf(marker, other.location)}`,
    location: other.location,
    fix: "remove one of them",
  };
  if (marker.name.includes(":validation:")) reportIgnored(diagnostics, problem);
  else diagnostics.warn(problem);
}

/** Reports at the first marker, and points to the second. */
export function reportContradiction(marker: Marker, other: Marker, diagnostics: Diagnostics): void {
  diagnostics.error({
    message: `${spell(marker)} contradicts ${spell(other)} ${placeOf(other, marker.location)}`,
    location: marker.location,
    fix: "remove or change one of them",
  });
}

export function warnOfOverruled(loser: Marker, winner: Marker, diagnostics: Diagnostics): void {
  diagnostics.warn({
    message: `${loser.label} is overruled by ${winner.label} ${placeOf(winner, loser.location)}`,
    location: loser.location,
    fix: "remove one of them",
  });
}

export function placeOf({ location }: Marker, from: Location): string {
  return location.file === from.file ? `on line ${location.line}` : `at ${location.file}:${location.line}`;
}

function spell({ label, written }: Marker): string {
  return typeof written === "string" ? `${label}=${written}` : label;
}
