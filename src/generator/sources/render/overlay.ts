// kustomize would fetch remote bases on every build, past the lock. So kgen fetches them, and has kustomize
// build a copy of the overlay that refers to what was fetched.
import { cpSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { kindOf } from "../../../runtime/index.js";
import { Diagnostics } from "../../common/diagnostics.js";
import { isInside, realPath } from "../../common/paths.js";
import { documentsIn, readFields } from "../documents/read.js";
import { statOf } from "../folders.js";
import { storeFile } from "../remote/cache.js";
import { parseGitAddress } from "../remote/git-address.js";
import { refuseOmitted } from "../remote/git-omitted.js";
import { wantedOf } from "../remote/git.js";
import { LeftOut } from "../remote/pins.js";
import { downloadOnce, fetchUrl, sourceOf } from "../remote/url.js";
import { enterRepository } from "../resolve/git.js";
import { displayInput, nameOf } from "../resolve/names.js";
import { type ResolveContext, SourceError } from "../resolve/source.js";
import { copyJson } from "../../../core/index.js";
import { asGitInput, kustomizationFileIn, mayBeFile, type Reference, referencesIn } from "./kustomization.js";

/** A file or folder that a reference leads to, on this machine. */
export interface Part extends Reference {
  path: string;
  name: string;
}

/** One kustomization of an overlay. */
export interface Layer {
  folder: string;
  file: string;
  /** The folder's, for messages. */
  name: string;
  /** The root of its repository, if it was fetched. */
  boundary: string | undefined;
  content: Record<string, unknown>;
  parts: Part[];
}

/** A kustomization and all below it, the top one first. What is wrong with one is left for kustomize to say. */
export async function gatherLayers(top: string, context: ResolveContext): Promise<Layer[]> {
  const layers = new Map<string, Layer>();
  const visit = async (folder: string, within: ResolveContext): Promise<void> => {
    const file = kustomizationFileIn(folder);
    if (file === undefined || layers.has(folder)) return;
    const content = readFields(file);
    const name = nameOf(folder, within);
    const layer: Layer = { folder, file, name, content, boundary: within.checkout?.folder, parts: [] };
    layers.set(folder, layer);
    const parts = referencesIn(content).map(async (reference) => {
      const found = await follow(reference, layer, within);
      if (found !== undefined) await visit(found.path, found.context);
      return { ...reference, path: found?.path ?? "", name: found?.name ?? "" };
    });
    // Every fetch ends before the first failure is reported, so that none outlives the run.
    await Promise.allSettled(parts);
    layer.parts = await Promise.all(parts);
  };
  await visit(top, context);
  return [...layers.values()];
}

async function follow(
  { target, isRemote }: Reference,
  layer: Layer,
  context: ResolveContext,
): Promise<{ path: string; name: string; context: ResolveContext } | undefined> {
  const refuse = (): SourceError =>
    new SourceError(
      nameOf(layer.file, context),
      `"${displayInput(target)}" leads out of the repository`,
      "name another folder, or copy the kustomization",
    );
  if (!isRemote) {
    // kustomize takes `..` from where a folder really is.
    const real = realPath(resolve(realPath(layer.folder), target));
    const written = resolve(layer.folder, target);
    const path = realPath(written) === real ? written : real;
    if (context.checkout && !isInside(realPath(context.checkout.folder), real)) throw refuse();
    if (context.checkout) refuseOmitted(context.checkout, written, "path");
    return { path, name: nameOf(path, context), context };
  }
  const input = asGitInput(target);
  if (input?.startsWith("git+file:") && context.checkout?.name.startsWith("git+file:") === false)
    throw refuse();
  try {
    if (input === undefined || (await isFile(target, input, context))) {
      const { path } = await storeFile(await fetchUrl(target, context));
      return { path, name: displayInput(target), context };
    }
    const inner = await enterRepository(input, context);
    const path = resolve(inner.context.cwd, inner.path);
    return { path, name: nameOf(path, inner.context), context: inner.context };
  } catch (error) {
    if (error instanceof LeftOut) return undefined;
    throw error;
  }
}

/** As kustomize decides it: a URL that gives manifests is a file, and any other a repository. The lock remembers. */
async function isFile(url: string, asGit: string, context: ResolveContext): Promise<boolean> {
  const { pins, home } = context;
  if (!mayBeFile(url)) return false;
  if (pins.has({ source: sourceOf(url) })) return true;
  if (pins.has(wantedOf(parseGitAddress(asGit, home)))) return false;
  const bytes = await downloadOnce(url, context).catch(() => Buffer.of());
  return documentsIn(bytes, { name: "" }, new Diagnostics()).some(({ value }) => kindOf(value) !== undefined);
}

/** Copies each layer into `staging`, with only local references. Gives the copies' folders, in the same order. */
export function copyLayers(layers: readonly Layer[], staging: string): string[] {
  const nameOfCopy = (index: number): string => `layer-${index}-copy`;
  return layers.map(({ folder, file, name, content, parts }, index) => {
    const copy = join(staging, nameOfCopy(index));
    const filter = (path: string): boolean =>
      path === folder ||
      (!/^(?:\.git|node_modules)$/.test(basename(path)) &&
        !isInside(path, staging) &&
        isCopyable(path, folder));
    cpSync(folder, copy, { recursive: true, dereference: true, filter });
    const local = copyJson(content);
    for (const [number, part] of [...parts.entries()].toReversed()) {
      const layer = layers.findIndex((other) => other.folder === part.path);
      if (layer >= 0) replace(local, part.at, `../${nameOfCopy(layer)}`);
      else if (part.path === "") replace(local, part.at, undefined);
      else if (part.isRemote) {
        if (!statOf(part.path)?.isFile())
          throw new SourceError(
            name,
            `its base ${part.name} has no kustomization`,
            "name a folder that has one",
          );
        cpSync(part.path, join(copy, `fetched-${number}.yaml`));
        replace(local, part.at, `fetched-${number}.yaml`);
      }
    }
    if (parts.length > 0) writeFileSync(join(copy, basename(file)), JSON.stringify(local));
    return copy;
  });
}

/** kustomize reads no file whose link leaves the kustomization's folder, and a link to a folder may form a loop. */
function isCopyable(path: string, folder: string): boolean {
  const real = realPath(path);
  const stats = statOf(path);
  if (stats?.isFile()) return isInside(realPath(folder), real);
  return stats?.isDirectory() === true && real === join(realPath(join(path, "..")), basename(path));
}

/** Undefined removes the entry from its list. */
function replace(
  content: Record<string, unknown>,
  [field = "", ...steps]: Reference["at"],
  target: string | undefined,
): void {
  const value = content[field];
  if (target === undefined && Array.isArray(value)) return void value.splice(Number(steps[0]), 1);
  const path = [field, ...steps];
  const holder = path
    .slice(0, -1)
    .reduce<object>((outer, step) => Reflect.get(outer, step) as object, content);
  Reflect.set(holder, path.at(-1)!, target);
}
