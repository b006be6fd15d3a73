import { Diagnostics } from "../../common/diagnostics.js";
import { addBuiltinTypes, NEWEST_KUBERNETES, referencesOf } from "../../../schema/index.js";
import { type PackageDeclaration, typeIdOf } from "../markers/declarations.js";
import { forwardFindings, reportIgnored } from "../markers/ignored.js";
import { buildModel } from "../markers/index.js";
import { hasKubebuilderMarkers } from "../markers/names.js";
import { MarkedPackage } from "../markers/packages.js";
import type { LoadedModel, SourceRequest } from "../request.js";
import { locationOf } from "./comments.js";
import { sourcesIn } from "./discover.js";
import { Files } from "./files.js";
import { unmarkedObjectsOf } from "./unread.js";
import { Packages } from "./packages.js";

/** Reads the folders that `typeScriptPackagesOf` found. */
export function readTypeScriptPackages(
  folders: readonly string[],
  {
    cwd,
    kubernetes = NEWEST_KUBERNETES,
    purpose,
    allowUnresolved,
    allowIgnoredMarkers,
  }: Pick<SourceRequest, "cwd" | "kubernetes" | "purpose" | "allowUnresolved" | "allowIgnoredMarkers">,
  diagnostics: Diagnostics,
): LoadedModel {
  const files = new Files(cwd);
  const packages = new Packages(files, cwd, kubernetes);
  const sources = folders.toSorted().flatMap(sourcesIn);
  const roots = [...new Set(sources.map((file) => packages.containing(file)))];
  const found = new Diagnostics();
  const model = buildModel({ roots, find: packages.find, purpose, allowUnresolved }, found);
  // With no kind at all, `buildModel` has said why.
  if (model.kinds.length > 0) for (const root of roots) reportIfUnversioned(root, found);
  // A type computed from a built-in one, as by Pick, holds parts of its schema, references included.
  const schemas = [...model.kinds, ...model.types.values()].map(({ schema }) => schema);
  addBuiltinTypes(
    model.types,
    schemas.flatMap((schema) => referencesOf(schema)),
    kubernetes,
  );
  for (const file of sources) {
    const { path } = packages.containing(file);
    for (const statement of unmarkedObjectsOf(files.parse(file).syntax)) {
      const name = statement.name.text;
      if (model.types.has(typeIdOf(path, name))) continue;
      reportIgnored(found, {
        location: locationOf(statement),
        message: `${name} looks like a kind, but has no marker and is left out`,
        fix: "put // +genclient above it, or // +kubebuilder:object:root=false if it is none",
      });
    }
  }
  forwardFindings(found, diagnostics, allowIgnoredMarkers);
  files.reportSyntaxErrors(diagnostics);
  return { model, skipped: new Map(), watchPaths: [...folders, ...files.paths] };
}

/** Go has internal packages, which are passed over in silence. Here, one without a version is a mistake. */
function reportIfUnversioned(root: PackageDeclaration, diagnostics: Diagnostics): void {
  const marked = new MarkedPackage(root, true, new Diagnostics());
  if (marked.version !== undefined || marked.markers.has("kubebuilder:skip")) return;
  const types = [...root.types.values()].map((type) => marked.typeMarkers(type));
  if (!types.some((markers) => markers.has("genclient") || hasKubebuilderMarkers(markers))) return;
  diagnostics.error({
    location: root.location,
    message: `this package declares kinds, but its folder's name, "${root.folder}", is not a version`,
    fix: 'move the files to a folder such as v1, or add "// +versionName=v1" to doc.ts',
  });
}
