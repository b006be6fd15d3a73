import type { RuntimeTarget } from "../config/config.js";
import { renderHeader } from "../output/header.js";
import { copyBuild } from "../output/sdk/copy.js";
import { needsOf } from "../output/sdk/dependencies.js";
import { type EntryPoint, PACKAGE_EXPORTS } from "../output/sdk/layout.js";
import { libraryExports, packageFiles } from "../output/sdk/package.js";
import { renderRuntimeReadme } from "../output/sdk/readme.js";
import type { Generator } from "./generator.js";

export const runtimeGenerator: Generator<RuntimeTarget> = {
  produce(target, { folder, licence }) {
    const headerOptions = { generator: "runtime", licence };
    const extras = PACKAGE_EXPORTS.filter((extra) => target.packageExports?.includes(extra));
    // Any SDK may use it, so it has what rules and pods need.
    const entries: EntryPoint[] = ["runtime", "validation", "cel", ...extras];
    const copy = copyBuild(entries, renderHeader("typescript", headerOptions));
    const exports = libraryExports(entries);
    const files = packageFiles(target, {
      folder,
      description: "The Kubernetes runtime that generated clients share",
      readme: renderRuntimeReadme(target.package, entries),
      sources: copy.files,
      exports: new Map([["", exports.get("runtime")!], ...exports]),
      needs: needsOf(copy.specifiers, true),
      headerOptions,
    });
    return Promise.resolve({ files, watchPaths: [], kinds: [], skipped: new Map() });
  },
};
