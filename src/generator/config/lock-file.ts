// kgen.lock: the version of each remote input, target by target.
import { existsSync } from "node:fs";
import type { Diagnostics } from "../common/diagnostics.js";
import { compareText, isObject } from "../../core/index.js";
import { readText } from "../sources/documents/decode.js";
import { parseDocuments } from "../sources/documents/parse.js";
import { keyOf, type Pin } from "../sources/remote/pins.js";
import type { ConfigSchema } from "./schema.js";
import { formatKeyPath, validate } from "./validate.js";

const FORMAT = 1;
const FIX = "restore it from Git or take one side of the conflict, then run `kgen update`";

export interface LockedTarget {
  /** The config's file name, unless that is kgen.config.*. */
  config?: string | undefined;
  command: string;
  /** From the config's folder, with `/`. */
  output: string;
  /** The package's version before an update that has begun to raise it, and has not ended. */
  updatingFrom?: string | undefined;
  inputs: readonly Pin[];
}

const text = { type: "string", minLength: 1 } as const;
const record = (properties: Record<string, ConfigSchema>, required: string[]): ConfigSchema => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});
// A commit and a digest name entries of the cache, so they may hold nothing else.
const pinSchema = record(
  {
    source: text,
    requested: text,
    version: text,
    commit: { ...text, pattern: "^(?:[0-9a-f]{40}|[0-9a-f]{64})$", patternErrorMessage: "a whole commit id" },
    digest: { ...text, pattern: "^sha256:[0-9a-f]{64}$", patternErrorMessage: "a sha256 digest" },
  },
  ["source", "digest"],
);
const targetSchema = record(
  {
    config: text,
    command: text,
    output: text,
    updatingFrom: text,
    inputs: { type: "array", items: pinSchema },
  },
  ["command", "output", "inputs"],
);
const lockSchema = record({ format: { type: "integer" }, targets: { type: "array", items: targetSchema } }, [
  "format",
  "targets",
]);

/** Empty if there is no such file, and undefined if it has errors. `file` is its name in messages. */
export function readLock(path: string, file: string, diagnostics: Diagnostics): LockedTarget[] | undefined {
  if (!existsSync(path)) return [];
  const fail = (message: string, fix = FIX): undefined =>
    void diagnostics.error({ location: { file }, message, fix });
  const content = readText(path, file, "the lock", diagnostics);
  if (content === undefined) return undefined;
  if (/^(?:<{7}|>{7}) /m.test(content)) return fail("the lock has an unresolved merge conflict");
  const [document] = parseDocuments({ name: file, text: content }, diagnostics);
  if (document === undefined) return diagnostics.hasErrors ? undefined : fail("the lock is empty");
  const { value } = document;
  if (isObject(value) && typeof value["format"] === "number" && value["format"] !== FORMAT)
    return fail(
      `the lock has format ${value["format"]}, and this kgen reads format ${FORMAT}`,
      "upgrade kgen",
    );
  const violations = validate(value, lockSchema);
  for (const { path: keys, message } of violations) {
    diagnostics.error({
      location: document.locate(keys),
      message: `${formatKeyPath(keys) || "the lock"} ${message}`,
      fix: FIX,
    });
  }
  return violations.length === 0 ? (value as { targets: LockedTarget[] }).targets : undefined;
}

/** The same text for the same pins, in whatever order they come. */
export function renderLock(targets: readonly LockedTarget[]): string {
  const sorted = targets
    .filter(({ inputs, updatingFrom }) => inputs.length > 0 || updatingFrom !== undefined)
    .toSorted((a, b) => compareText(a.command, b.command) || compareText(a.output, b.output))
    .map(({ config, command, output, updatingFrom, inputs }) => ({
      config,
      command,
      output,
      updatingFrom,
      inputs: inputs
        .toSorted((a, b) => compareText(keyOf(a), keyOf(b)) || compareText(a.digest, b.digest))
        .map(({ source, requested, version, commit, digest }) => ({
          source,
          requested,
          version,
          commit,
          digest,
        })),
    }));
  return `${JSON.stringify({ format: FORMAT, targets: sorted }, undefined, 2)}\n`;
}
