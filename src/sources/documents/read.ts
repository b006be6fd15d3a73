import { createReadStream, readFileSync, statSync } from "node:fs";
import type { Diagnostics } from "../../model/diagnostics.js";
import { displayPath } from "../../model/paths.js";
import type { BlockYamlReader } from "./block-yaml.js";
import { textOf } from "./decode.js";
import { MAX_INPUT_BYTES } from "./limits.js";
import { type Document, parseDocuments } from "./parse.js";

class TooLarge extends Error {}

export function isUrl(input: string): boolean {
  return /^https?:\/\//i.test(input);
}

/** Reads `-`, an http(s) URL or an absolute path. What goes wrong is reported, not thrown. */
export async function readDocuments(
  source: string,
  cwd: string,
  diagnostics: Diagnostics,
  shortcut?: BlockYamlReader,
): Promise<Document[]> {
  const path = source === "-" || isUrl(source) ? undefined : source;
  const name = path === undefined ? displayInput(source) : displayPath(cwd, path);
  let bytes: Buffer;
  try {
    bytes = await (path !== undefined
      ? readFile(path)
      : source === "-"
        ? collect(process.stdin)
        : readUrl(source));
  } catch (error) {
    diagnostics.error({ location: { file: name }, ...explainFailure(error as Error, isUrl(source)) });
    return [];
  }
  const text = textOf(bytes, name, diagnostics);
  return text === undefined ? [] : parseDocuments({ name, path, text }, diagnostics, shortcut);
}

function explainFailure(error: Error, remote: boolean): { message: string; fix: string } {
  if (error instanceof TooLarge) {
    return {
      message: `larger than the limit of ${MAX_INPUT_BYTES / 2 ** 20} MiB`,
      fix: "split it into several files",
    };
  }
  return remote
    ? {
        message: `cannot be downloaded: ${error.message}`,
        fix: "check the address, or download the file and pass its path",
      }
    : { message: `cannot be read: ${error.message}`, fix: "check that it exists and that you may read it" };
}

/** An input fit for a message: a URL loses its login and its query, which may hold a token. */
export function displayInput(input: string): string {
  if (input === "-") return "<stdin>";
  return isUrl(input) ? input.replace(/\/\/[^/]*@/, "//").replace(/[?#].*/s, "") : input;
}

async function readFile(path: string): Promise<Buffer> {
  const stats = statSync(path);
  if (stats.size > MAX_INPUT_BYTES) throw new TooLarge();
  // A pipe, as from `<(helm template)`, has no size to check beforehand.
  return stats.isFile() ? readFileSync(path) : collect(createReadStream(path));
}

async function readUrl(address: string): Promise<Buffer> {
  const { download } = await import("./download.js");
  return collect(download(address, process.env));
}

async function collect(stream: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_INPUT_BYTES) throw new TooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
