import { fileURLToPath } from "node:url";
import { Diagnostics, formatDiagnostic } from "../../model/diagnostics.js";
import type { ObjectMeta } from "../../runtime/meta.js";
import { isAlreadyExists } from "../../runtime/rest/errors.js";
import type { Transport } from "../../runtime/rest/transport.js";
import { findFiles } from "../../sources/documents/find.js";
import { readDocuments } from "../../sources/documents/read.js";

type Source = string | URL | object;

export interface Manifest {
  kind: string;
  metadata: ObjectMeta;
}

/** The objects of these kinds in the sources, each of which must hold one. `option` names them in errors. */
export async function readManifests<T extends Manifest>(
  sources: Source | readonly Source[],
  kinds: readonly string[],
  option: string,
): Promise<T[]> {
  const objectsIn = (document: unknown): T[] => {
    const { kind = "", items } = (document ?? {}) as { kind?: string; items?: unknown };
    if (kinds.includes(kind)) return [document as T];
    return Array.isArray(items) ? items.flatMap(objectsIn) : [];
  };
  const read = async (source: Source): Promise<T[]> => {
    const path = source instanceof URL ? fileURLToPath(source) : source;
    const objects = (typeof path === "string" ? await readPath(path) : [path]).flatMap(objectsIn);
    if (objects.length > 0) return objects;
    throw new Error(
      `Found no ${kinds.join(" or ")} in ${typeof path === "string" ? path : `an object in ${option}`}`,
    );
  };
  return (await Promise.all([sources].flat().map(read))).flat();
}

async function readPath(path: string): Promise<unknown[]> {
  const diagnostics = new Diagnostics();
  const cwd = process.cwd();
  const { files } = await findFiles(path, cwd, diagnostics);
  const documents = await Promise.all(files.map((file) => readDocuments(file, cwd, diagnostics)));
  if (diagnostics.hasErrors) throw new Error(diagnostics.all.map(formatDiagnostic).join("\n"));
  return documents.flat().map(({ value }) => value);
}

/** Creates a cluster-scoped object, or else replaces its one field of content. Returns what was stored. */
export async function upsert<T extends Manifest>(
  transport: Transport,
  path: string,
  manifest: T,
  field: keyof T & string,
): Promise<unknown> {
  // An object read back from another cluster carries metadata that this one would refuse.
  const { name, labels, annotations } = manifest.metadata ?? {};
  const body = { ...manifest, metadata: { name, labels, annotations } };
  try {
    return (await transport.request({ method: "POST", path, body, timeoutMs: 0 })).body;
  } catch (error) {
    if (!isAlreadyExists(error)) throw error;
    const response = await transport.request({
      method: "PATCH",
      path: `${path}/${name}`,
      body: [{ op: "add", path: `/${field}`, value: manifest[field] }],
      headers: { "content-type": "application/json-patch+json" },
    });
    return response.body;
  }
}
