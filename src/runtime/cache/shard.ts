import { checkOptions } from "../../core/index.js";

/** One of `count` parts of a kind's objects. Each object is in exactly one. */
export interface Shard {
  /** From 0 to `count - 1`. */
  readonly index: number;
  readonly count: number;
  /** What is hashed. By `namespace`, every shard has all objects of a cluster-scoped kind. Default: `uid`. */
  readonly by?: "uid" | "namespace" | undefined;
}

const FNV_OFFSET = 0xcbf29ce484222325n;
const FNV_PRIME = 0x100000001b3n;
const encoder = /* @__PURE__ */ new TextEncoder();

/** A shard as Kubernetes has it: a range of the 64-bit FNV-1a hash, cut as `NewShardRangeSelector` cuts it. */
export class ShardRange implements Shard {
  readonly index: number;
  readonly count: number;
  readonly by: "uid" | "namespace";
  readonly #start: bigint;
  readonly #end: bigint;

  constructor(shard: Shard) {
    checkOptions("shard", shard, ["index", "count", "by"]);
    const { index, count, by = "uid" } = shard;
    if (!Number.isSafeInteger(count) || count < 1)
      throw new RangeError(`shard.count must be an integer of at least 1, not ${shown(count)}`);
    if (!Number.isInteger(index) || index < 0 || index >= count) {
      throw new RangeError(
        `shard.index must be an integer from 0 to ${count - 1}, since shard.count is ${count}, not ${shown(index)}`,
      );
    }
    if (by !== "uid" && by !== "namespace")
      throw new TypeError(`shard.by must be "uid" or "namespace", not ${shown(by)}`);
    this.index = index;
    this.count = count;
    this.by = by;
    this.#start = (BigInt(index) << 64n) / BigInt(count);
    this.#end = (BigInt(index + 1) << 64n) / BigInt(count);
  }

  /** The value of the `shardSelector` parameter. */
  get selector(): string {
    return `shardRange(object.metadata.${this.by}, '${hex(this.#start)}', '${hex(this.#end)}')`;
  }

  has(metadata: { readonly uid?: string | undefined; readonly namespace?: string | undefined }): boolean {
    const hash = shardHash(metadata[this.by] ?? "");
    return this.#start <= hash && hash < this.#end;
  }
}

export function shardHash(text: string): bigint {
  let hash = FNV_OFFSET;
  for (const byte of encoder.encode(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * FNV_PRIME);
  return hash;
}

export function rangeOf(shard: Shard | false | undefined): ShardRange | undefined {
  return shard === undefined || shard === false ? undefined : new ShardRange(shard);
}

function hex(bound: bigint): string {
  return `0x${bound.toString(16).padStart(16, "0")}`;
}

function shown(value: unknown): string {
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}
