import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const sampleCrds = join(root, "generated-samples/crd/crds");

/** Other projects' files, which a clone does not hold: `<project>/crds` and `<project>/examples/objects.yaml`. */
export const corpus = join(root, "../shared/corpus");
