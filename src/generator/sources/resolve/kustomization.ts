import { resolve } from "node:path";
import { kustomizationFileIn } from "../render/kustomization.js";
import type { Resolver } from "./source.js";

/** A folder with a kustomization. */
export const resolveKustomization: Resolver = async (input, context) => {
  if (typeof input !== "string" || context.packagesOnly) return undefined;
  const folder = resolve(context.cwd, input);
  if (kustomizationFileIn(folder) === undefined) return undefined;
  const { buildKustomization } = await import("../render/kustomize.js");
  const built = await buildKustomization(folder, context);
  return { type: "kustomization", isRendered: true, folder, ...built };
};
