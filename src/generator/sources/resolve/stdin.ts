import { readDocuments } from "../documents/read.js";
import { noKinds } from "./empty.js";
import { noPackage } from "./packages.js";
import type { Resolver } from "./source.js";

export const resolveStdin: Resolver = (input, { cwd, packagesOnly }) => {
  if (input !== "-") return undefined;
  if (packagesOnly) throw noPackage("<stdin>", true);
  return {
    type: "stdin",
    explainEmpty: () => noKinds("<stdin>"),
    manifests: [
      {
        id: input,
        name: "<stdin>",
        read: (diagnostics, shortcut) => readDocuments(input, cwd, diagnostics, shortcut),
      },
    ],
  };
};
