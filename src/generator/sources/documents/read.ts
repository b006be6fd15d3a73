import { createReadStream, readFileSync, statSync } from "node:fs";
import { Diagnostics } from "../../common/diagnostics.js";
import { displayPath } from "../../common/paths.js";
import { isObject } from "../../../core/index.js";
import { displayInput } from "../resolve/names.js";
import type { BlockYamlReader } from "./block-yaml.js";
import { textOf } from "./decode.js";
import { MAX_INPUT_BYTES } from "./limits.js";
import { type Document, parseDocuments, type TextInput } from "./parse.js";

type Origin = Omit<TextInput, "text">;

class TooLarge extends Error {}

export function isUrl(input: string): boolean {
  return /^https?:\/\//i.test(input);
}

/** Reads `-`, an http(s) URL or an absolute path. What goes wrong is reported, not thrown. */
export function readDocuments(
  source: string,
  cwd: string,
  diagnostics: Diagnostics,
  shortcut?: BlockYamlReader,
): Promise<Document[]> {
  if (source !== "-" && !isUrl(source))
    return readDocumentsOfFile({ name: displayPath(cwd, source), path: source }, diagnostics, shortcut);
  const bytes = source === "-" ? collect(process.stdin) : readUrl(source);
  return parseWhenRead(bytes, { name: displayInput(source) }, diagnostics, shortcut);
}

export function readDocumentsOfFile(
  origin: Origin & { path: string },
  diagnostics: Diagnostics,
  shortcut?: BlockYamlReader,
): Promise<Document[]> {
  return parseWhenRead(readFile(origin.path), origin, diagnostics, shortcut);
}

export function documentsIn(
  bytes: Uint8Array,
  origin: Origin,
  diagnostics: Diagnostics,
  shortcut?: BlockYamlReader,
): Document[] {
  const text = textOf(bytes, origin.name, diagnostics);
  const isForeign = origin.path === undefined || origin.boundary !== undefined;
  return text === undefined ? [] : parseDocuments({ ...origin, text, isForeign }, diagnostics, shortcut);
}

/** The keys of another program's own file. Empty if it is absent or broken, which that program will report. */
export function readFields(path: string): Readonly<Record<string, unknown>> {
  try {
    const value = documentsIn(readFileSync(path), { name: path }, new Diagnostics())[0]?.value;
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

function parseWhenRead(
  reading: Promise<Buffer>,
  origin: Origin,
  diagnostics: Diagnostics,
  shortcut?: BlockYamlReader,
): Promise<Document[]> {
  return reading.then(
    (bytes) => documentsIn(bytes, origin, diagnostics, shortcut),
    (error: Error) => {
      const remote = origin.path === undefined && isUrl(origin.name);
      diagnostics.error({ location: { file: origin.name }, ...explainFailure(error, remote) });
      return [];
    },
  );
}

export function explainFailure(error: Error, remote: boolean): { message: string; fix: string } {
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

async function readFile(path: string): Promise<Buffer> {
  const stats = statSync(path);
  if (stats.size > MAX_INPUT_BYTES) throw new TooLarge();
  // A pipe, as from `<(helm template)`, has no size to check beforehand.
  return stats.isFile() ? readFileSync(path) : collect(createReadStream(path));
}

export async function readUrl(address: string): Promise<Buffer> {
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
