import { documentsIn, isUrl } from "../documents/read.js";
import { noKinds } from "./empty.js";
import { displayInput } from "./names.js";
import { noPackage } from "./packages.js";
import type { Resolver } from "./source.js";

export const resolveUrl: Resolver = async (input, context) => {
  if (typeof input !== "string" || !isUrl(input)) return undefined;
  const name = displayInput(input);
  if (context.packagesOnly) throw noPackage(name, true);
  const { fetchUrl } = await import("../remote/url.js");
  const bytes = await fetchUrl(input, context);
  return {
    type: "url",
    explainEmpty: () => noKinds(name),
    manifests: [
      {
        id: input,
        name,
        read: (diagnostics, shortcut) => documentsIn(bytes, { name }, diagnostics, shortcut),
      },
    ],
  };
};
