import { basename } from "node:path";
import type { Problem } from "../../common/diagnostics.js";
import { realPath } from "../../common/paths.js";
import { documentsIn, readDocumentsOfFile } from "../documents/read.js";
import { explainProgram, programPath, runProgram } from "../programs.js";
import { withStaging } from "../remote/cache.js";
import { refuseIfEmpty } from "../resolve/empty.js";
import { nameOf } from "../resolve/names.js";
import { type Manifest, type ResolveContext, type Source, SourceError } from "../resolve/source.js";
import { fieldToBuild } from "./kustomization.js";
import { traceOrigin } from "./origins.js";
import { copyLayers, gatherLayers, type Layer, type Part } from "./overlay.js";

/** Neither runs a plugin or helm unless a flag asks for it. */
const BUILDERS = [
  { program: "kustomize", command: "build" },
  { program: "kubectl", command: "kustomize" },
] as const;

export async function buildKustomization(
  folder: string,
  context: ResolveContext,
): Promise<Pick<Source, "manifests" | "explainEmpty" | "watchPaths">> {
  const layers = await gatherLayers(folder, context);
  const builder = BUILDERS.find(({ program }) => programPath(program) !== undefined);
  const local = layers.filter(({ boundary }) => boundary === undefined);
  for (const { path, name } of local.flatMap(resourcesOf)) refuseIfEmpty(path, name);
  return {
    manifests: builder === undefined ? readPlain(layers) : [await buildWith(builder, layers)],
    explainEmpty: (): Problem => ({
      location: { file: nameOf(folder, context) },
      message: "the kustomization builds no CustomResourceDefinition",
      fix: "list the CRDs under its resources, or name their files instead of the folder",
    }),
    watchPaths: local.map((layer) => layer.folder),
  };
}

function resourcesOf({ parts }: Layer): Part[] {
  return parts.filter(({ isResource, path }) => isResource && path !== "");
}

/** The resources of kustomizations that only list them. */
function readPlain(layers: readonly Layer[]): Manifest[] {
  return layers.flatMap((layer) => {
    const refuse = (what: string): SourceError =>
      new SourceError(
        `${layer.name}/${basename(layer.file)}`,
        `${what}, and neither kustomize nor kubectl is on PATH`,
        "install kustomize, or add its folder to PATH",
      );
    if (Object.keys(layer.content).length === 0)
      throw refuse("the kustomization is empty or is not valid YAML");
    const field = fieldToBuild(layer.content, layer.folder);
    if (field !== undefined) throw refuse(`its ${field} must be applied`);
    return resourcesOf(layer)
      .filter(({ path }) => !layers.some(({ folder }) => folder === path))
      .map(({ path, name }): Manifest => ({
        id: path,
        read: (diagnostics, shortcut) =>
          readDocumentsOfFile({ name, path, boundary: layer.boundary }, diagnostics, shortcut),
      }));
  });
}

async function buildWith(builder: (typeof BUILDERS)[number], layers: readonly Layer[]): Promise<Manifest> {
  const [top] = layers as [Layer];
  /** `folders` are where the layers lie. */
  const build = (folders: string[]): Promise<Buffer> =>
    // A kuberc could add flags.
    runProgram(builder.program, [builder.command, "--", folders[0]!], { env: { KUBERC: "off" } }).catch(
      (error: Error) => {
        error.message = withNames(error.message, folders, layers);
        return explainProgram(
          top.name,
          "the kustomization cannot be built",
          "correct it, or build it yourself and pass the result",
        )(error);
      },
    );
  const hasRemote = layers.some(({ parts }) => parts.some(({ isRemote }) => isRemote));
  const output = await (hasRemote
    ? withStaging((staging) => build(copyLayers(layers, staging)))
    : build(layers.map((layer) => layer.folder)));

  const name = `${top.name}/${basename(top.file)} (built)`;
  return {
    id: top.folder,
    read: (diagnostics, shortcut) =>
      documentsIn(output, { name }, diagnostics, shortcut).map((document) => traceOrigin(document, layers)),
  };
}

/** kustomize's words, with the names that the user knows in place of absolute paths. */
function withNames(words: string, folders: readonly string[], layers: readonly Layer[]): string {
  const names = folders.flatMap((folder, index) =>
    [realPath(folder), folder].map((path) => [path, layers[index]!.name] as const),
  );
  return names
    .sort(([a], [b]) => b.length - a.length)
    .reduce((text, [path, name]) => text.replaceAll(path, () => name), words);
}
