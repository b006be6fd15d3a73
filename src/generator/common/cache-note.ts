// Notes that save a later run some work. Losing one, or failing to write it, costs only time.
import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "../../runtime/index.js";

const KEEP_MS = 30 * 24 * 60 * 60 * 1000;

export function hashOf(...parts: (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest("hex");
}

/** Undefined if there is none, or it is not as it was written. */
export function readNote(subject: string): unknown {
  try {
    const [hash, json = ""] = readFileSync(join(notesFolder(), hashOf(subject)), "utf8").split("\n");
    return hash === hashOf(json) ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}

export function writeNote(subject: string, value: unknown): void {
  const json = JSON.stringify(value);
  try {
    const folder = notesFolder();
    const temporary = join(folder, randomUUID());
    mkdirSync(folder, { recursive: true });
    writeFileSync(temporary, `${hashOf(json)}\n${json}`);
    renameSync(temporary, join(folder, hashOf(subject)));
    // Those about output folders that are long gone.
    for (const path of readdirSync(folder).map((name) => join(folder, name)))
      if (Date.now() - statSync(path).mtimeMs > KEEP_MS) rmSync(path);
  } catch {
    // The next run does the work again.
  }
}

function notesFolder(): string {
  return join(cacheFolder(), "notes");
}
