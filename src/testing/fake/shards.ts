import { shardHash } from "../../runtime/index.js";
import { isAtLeast } from "../../schema/index.js";
import type { Call } from "./call.js";
import type { ApiObject } from "./objects.js";

const BOUND = String.raw`\s*["'](0x[0-9a-f]{16}|0x10{16})["']\s*`;
const RANGE = new RegExp(
  String.raw`^shardRange\(\s*object\.metadata\.(uid|namespace)\s*,${BOUND},${BOUND}\)$`,
);

/** The selector that the server applies. Before 1.38 its feature gate is off, and it ignores any. */
export function shardSelectorOf({ query, kubernetes }: Call): string | undefined {
  return (isAtLeast(kubernetes, "1.38") && query["shardSelector"]) || undefined;
}

export function shardMatcher(selector: string | undefined): (object: ApiObject) => boolean {
  if (selector === undefined) return () => true;
  const ranges = selector.split("||").map((term) => {
    const [, field, start = "0", end = "0"] = RANGE.exec(term.trim()) ?? [];
    if (BigInt(start) >= BigInt(end)) throw new Error(`invalid shard selector: ${term.trim()}`);
    return { field: field as "uid" | "namespace", start: BigInt(start), end: BigInt(end) };
  });
  const { field } = ranges[0]!;
  if (ranges.some((range) => range.field !== field))
    throw new Error("invalid shard selector: all shard ranges must use the same field");
  return ({ metadata }) => {
    const hash = shardHash(metadata[field] ?? "");
    return ranges.some(({ start, end }) => start <= hash && hash < end);
  };
}
