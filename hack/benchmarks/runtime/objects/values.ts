import { Random } from "../../../../test/support/random.js";

export type Fields = Record<string, unknown>;

const WORDS = (
  "account archive audit billing broker cache cart catalog checkout config console cursor delta digest edge event " +
  "export feed gateway graph image import index ingest invoice ledger login mail media metric mirror notify order " +
  "payment policy portal price profile proxy query queue quota relay render report review router search session " +
  "shard signal stock stream survey sync ticket token trace upload vault worker"
).split(" ");
const YEAR_START = Date.UTC(2026, 0, 1);

/** The kinds of text that a cluster is full of, from a seed. */
export class Values extends Random {
  constructor(seed: number) {
    super(seed);
    // Neighbouring seeds begin alike.
    for (let draw = 0; draw < 4; draw++) this.below(1);
  }

  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  several<T>(least: number, most: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.between(least, most) }, (_, index) => make(index));
  }

  hex(length: number): string {
    let text = "";
    while (text.length < length)
      text += this.below(2 ** 24)
        .toString(16)
        .padStart(6, "0");
    return text.slice(0, length);
  }

  uid(): string {
    return [8, 4, 4, 4, 12].map((length) => this.hex(length)).join("-");
  }

  /** As `generateName` appends. */
  suffix(length: number): string {
    return this.several(length, length, () => "bcdfghjklmnpqrstvwxz2456789".charAt(this.below(27))).join("");
  }

  words(least: number, most = least, separator = "-"): string {
    return this.several(least, most, () => this.pick(WORDS)).join(separator);
  }
}

export function timestamp(secondOfYear: number): string {
  return new Date(YEAR_START + secondOfYear * 1000).toISOString().replace(".000", "");
}

export function sorted<T>(fields: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The lists whose items have a key, and the fields that make it. Any other list is owned whole. */
const LIST_KEYS: Record<string, readonly string[]> = {
  conditions: ["type"],
  containers: ["name"],
  env: ["name"],
  hostIPs: ["ip"],
  initContainers: ["name"],
  ownerReferences: ["uid"],
  podIPs: ["ip"],
  ports: ["containerPort", "protocol"],
  steps: ["name"],
  volumeMounts: ["mountPath"],
  volumes: ["name"],
};

/** The `fieldsV1` of a manager that wrote these fields. */
export function fieldSetOf(value: unknown, name = ""): Fields {
  if (typeof value !== "object" || value === null) return {};
  const keys = LIST_KEYS[name];
  const members = !Array.isArray(value)
    ? Object.entries(value)
        .filter(([, field]) => field !== undefined)
        .map(([key, field]) => [`f:${key}`, fieldSetOf(field, key)])
    : (keys ? (value as Fields[]) : []).map((item) => [
        `k:${JSON.stringify(item, [...(keys ?? [])])}`,
        name === "ownerReferences" ? {} : { ".": {}, ...fieldSetOf(item) },
      ]);
  return sorted(Object.fromEntries(members) as Fields);
}
