import { basename } from "node:path";
import type { Problem } from "../../model/diagnostics.js";
import { realPath } from "../../paths.js";
import { documentsIn } from "../documents/read.js";
import { explainProgram, programPath, runProgram } from "../programs.js";
import { withStaging } from "../remote/cache.js";
import type { ResolveContext, Source } from "../resolve/source.js";
import { traceOrigin } from "./origins.js";
import { copyLayers, gatherLayers, type Layer } from "./overlay.js";

/** Neither runs a plugin or helm unless a flag asks for it. */
const BUILDERS = [
  { program: "kustomize", command: "build" },
  { program: "kubectl", command: "kustomize" },
] as const;

/** Undefined if neither program is installed. */
export async function buildKustomization(
  folder: string,
  context: ResolveContext,
): Promise<Pick<Source, "manifests" | "explainEmpty" | "watchPaths"> | undefined> {
  const builder = BUILDERS.find(({ program }) => programPath(program) !== undefined);
  if (builder === undefined) return undefined;
  const layers = await gatherLayers(folder, context);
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
    manifests: [
      {
        id: folder,
        content: () => output,
        read: (diagnostics, shortcut) =>
          documentsIn(output, { name }, diagnostics, shortcut).map((document) =>
            traceOrigin(document, layers),
          ),
      },
    ],
    explainEmpty: (): Problem => ({
      location: { file: top.name },
      message: "the kustomization builds no CustomResourceDefinition",
      fix: "list the CRDs under its resources, or name their files instead of the folder",
    }),
    watchPaths: layers.filter(({ isLocal }) => isLocal).map((layer) => layer.folder),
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
