import { readFileSync, statSync } from "node:fs";
import { sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { ObjectMeta } from "../../core/index.js";
import { decodeText, isAlreadyExists, parseItems, type Transport } from "../../runtime/index.js";

type Source = string | URL | object;

const MANIFEST = /\.(?:ya?ml|json)$/i;
/** These sit beside manifests, and are not even JSON when they have comments. */
const TOOL_CONFIG = /\/(?:[jt]sconfig[^/]*|package|package-lock)\.json$/;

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
  const expansion = { added: 0 };
  return (await filesAt(path)).flatMap((file) =>
    parseItems(decodeText(readFileSync(file), file), file, expansion).map(({ value }) => value),
  );
}

/** A file, the manifests under a folder, or those that a glob matches. */
async function filesAt(path: string): Promise<string[]> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory() === false) return [path];
  const { glob } = await import("tinyglobby");
  const files = stats
    ? await glob("**", { cwd: path, absolute: true, ignore: ["**/node_modules/**"] })
    : await glob(path.replaceAll(sep, "/"), { absolute: true });
  if (!stats && files.length === 0) throw new Error(`${path}: no such file or folder`);
  // `crds/*` also matches the README; a pattern that spells out an extension means it.
  if (!stats && /\.\w+$/.test(path)) return files.sort();
  return files.filter((file) => MANIFEST.test(file) && !TOOL_CONFIG.test(file)).sort();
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
