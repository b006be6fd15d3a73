// The small checks of which the rules for built-in kinds are made.
import {
  type Fault,
  forbidden,
  invalid,
  isEqual,
  type JsonObject,
  required,
  unsupported,
} from "../../core/index.js";
import { checkName } from "../metadata.js";
import type { NameRule } from "../names.js";
import { type ApiObject, objectsAt, valueAt } from "./objects.js";
import type { KubernetesVersion } from "../kubernetes-version.js";

/** What the server's code does with one kind, beyond its schema. Objects are decoded and defaulted by then. */
export interface KindRules {
  /** Adds, in place, what the server does before it checks. */
  prepare?: (object: ApiObject, old: ApiObject | undefined) => void;
  check?: (object: ApiObject, old: ApiObject | undefined, kubernetes: KubernetesVersion) => Fault[];
}

export type Item = readonly [path: string, item: JsonObject];

/** The items of a list, each with its own path. `at` is the path of `parent`. */
export function itemsOf(parent: unknown, at: string, key: string): Item[] {
  return objectsAt(parent, key).map((item, index) => [`${at && `${at}.`}${key}[${index}]`, item]);
}

/** The items whose key an earlier one has. An item with no key repeats none. */
export function repeated(items: readonly Item[], keyOf: (item: JsonObject) => unknown): Item[] {
  const seen = new Set<unknown>();
  return items.filter(([, item]) => {
    const key = keyOf(item);
    return Boolean(key) && seen.size === seen.add(key).size;
  });
}

export function faultIf(condition: unknown, fault: Fault): Fault[] {
  return condition ? [fault] : [];
}

export function checkPresent(object: unknown, paths: readonly string[], at = ""): Fault[] {
  return paths.filter((path) => !valueAt(object, path)).map((path) => required(at + path));
}

export function checkNameIfSet(path: string, name: unknown, rule: NameRule): Fault[] {
  return typeof name === "string" && name !== "" ? checkName(path, name, rule) : [];
}

export function checkOneOf(path: string, value: unknown, supported: readonly string[]): Fault[] {
  return !value || supported.includes(value as string) ? [] : [unsupported(path, value, supported)];
}

export function checkUnchanged(
  object: ApiObject,
  old: ApiObject | undefined,
  paths: readonly string[],
): Fault[] {
  const changed =
    old === undefined ? [] : paths.filter((path) => !isEqual(valueAt(object, path), valueAt(old, path)));
  return changed.map((path) => invalid(path, valueAt(object, path), "field is immutable"));
}

/** For the kinds whose spec may change only in the fields named. */
export function checkOnlyChanged(
  object: ApiObject,
  old: ApiObject | undefined,
  mutable: readonly string[],
): Fault[] {
  const rest = ({ spec }: ApiObject): unknown =>
    Object.fromEntries(Object.entries(spec as JsonObject).filter(([key]) => !mutable.includes(key)));
  if (old === undefined || isEqual(rest(object), rest(old))) return [];
  return [forbidden("spec", `updates to fields other than ${mutable.join(", ")} are forbidden`)];
}

export function checkRange(path: string, value: unknown, least: number, most = Infinity): Fault[] {
  if (typeof value !== "number" || (value >= least && value <= most)) return [];
  const range =
    most === Infinity ? `greater than or equal to ${least}` : `between ${least} and ${most}, inclusive`;
  return [invalid(path, value, `must be ${range}`)];
}

export function checkNotNegative(object: unknown, paths: readonly string[], at = ""): Fault[] {
  return paths.flatMap((path) => checkRange(at + path, valueAt(object, path), 0));
}

const portNameRule: NameRule = (name) =>
  name.length <= 15 && /^[a-z\d]+(?:-[a-z\d]+)*$/.test(name) && /[a-z]/.test(name)
    ? undefined
    : "must be at most 15 lowercase letters, digits or single inner hyphens, with at least one letter";

/** A port's number or its name. */
export function checkPort(path: string, port: unknown): Fault[] {
  return typeof port === "string" ? checkName(path, port, portNameRule) : checkRange(path, port, 1, 65_535);
}

export function checkProtocol(path: string, protocol: unknown): Fault[] {
  return checkOneOf(path, protocol, ["SCTP", "TCP", "UDP"]);
}
