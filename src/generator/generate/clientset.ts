import { join, relative, resolve } from "node:path";
import type { ClientsetTarget } from "../config/config.js";
import type { LoadedPlugin } from "../config/plugins.js";
import { emitClientset } from "../emit/index.js";
import type { GeneratedFile, Overrides } from "../emit/options.js";
import type { Diagnostics } from "../common/diagnostics.js";
import type { Model } from "../sources/model.js";
import { renderHeader } from "../output/header.js";
import { displayPath, isInside, toPosix } from "../common/paths.js";
import { SOURCE_FOLDER } from "../output/sdk/layout.js";
import type { Context, Generator } from "./generator.js";
import { kindNames, supplementsOf, withModel } from "../config/sources.js";

const generator = "clientset";

export const clientsetGenerator: Generator<ClientsetTarget> = {
  async produce(target, context) {
    const overrides = overridesFor(target, context);
    if (Object.values(overrides?.types ?? {}).some((override) => "type" in override))
      (await import("../config/inline-types.js")).checkInlineTypes(
        overrides?.types ?? {},
        context.diagnostics,
      );
    const { plugins, watchPaths } = target.plugins?.length
      ? await (await import("../config/plugins.js")).loadPlugins(target.plugins, context)
      : { plugins: [], watchPaths: [] };
    const { model, ...product } = await withModel(
      target,
      supplementsOf(target, context.base),
      context,
      (loaded, found) => layOut(loaded.model, { ...target, overrides }, plugins, context, found),
    );
    const kinds = kindNames(model.kinds.filter(({ served }) => served));
    return { ...product, kinds, watchPaths: [...product.watchPaths, ...watchPaths] };
  },
};

async function layOut(
  model: Model,
  target: ClientsetTarget,
  plugins: readonly LoadedPlugin[],
  context: Context,
  emitDiagnostics: Diagnostics,
): Promise<GeneratedFile[]> {
  const { overrides, typesOnly, package: name, importExtension: chosen = ".js" } = target;
  // A package is compiled for Node, whose ES modules need an extension.
  const importExtension = name !== undefined && chosen === "none" ? ".js" : chosen;
  const extension = importExtension === "none" ? "" : importExtension;
  const headerOptions = { generator, licence: context.licence };
  const header = renderHeader("typescript", headerOptions);
  const importsKgen = !typesOnly && !target.standalone && (name ?? target.runtime) === undefined;
  const sdk = importsKgen ? undefined : await import("../output/sdk/sdk.js");
  const libraries = sdk?.librariesOf(target, extension);
  const { files: code, modules } = emitClientset(
    model,
    { header, importExtension, libraries, typesOnly, overrides, kubernetes: context.inputs.kubernetes },
    emitDiagnostics,
  );
  if (plugins.length > 0 && !emitDiagnostics.hasErrors) {
    const { runPlugins } = await import("./plugins.js");
    code.push(...(await runPlugins(plugins, { model, modules, extension }, generator, context)));
  }
  const clientset = { code, modules, extension, headerOptions };
  if (sdk === undefined || name === undefined)
    return markRoot([...code, ...(sdk?.supportFiles(target, clientset, context) ?? [])], header, context);
  const origins = sdk.originsOf(target, context.inputs, context.base);
  return sdk.sdkFiles({ ...target, package: name }, clientset, origins, context.folder);
}

function markRoot(files: GeneratedFile[], header: string, { licence }: Context): GeneratedFile[] {
  const rootHeader = renderHeader("typescript", { generator, licence, root: true });
  return files.map((file) =>
    file.path === "index.ts" ? { ...file, text: rootHeader + file.text.slice(header.length) } : file,
  );
}

/** The config gives import paths from its own folder, and the emitter takes them from that of the code. */
function overridesFor(
  target: ClientsetTarget,
  { base, cwd, folder, diagnostics }: Context,
): Overrides | undefined {
  if (target.overrides?.types === undefined) return target.overrides;
  const codeFolder = target.package === undefined ? folder : join(folder, SOURCE_FOLDER);
  const types = Object.entries(target.overrides.types).map(([path, override]) => {
    if (!("from" in override) || !override.from.startsWith(".")) return [path, override] as const;
    const file = resolve(base, override.from);
    if (target.package !== undefined && !isInside(codeFolder, file)) {
      diagnostics.error({
        message: `the override of ${path} imports ${override.from}, which would not be published with ${target.package}`,
        fix: `move that file into ${displayPath(cwd, codeFolder)}, or import it from a package`,
      });
    }
    const steps = toPosix(relative(codeFolder, file));
    return [path, { ...override, from: /^\.\.(?:\/|$)/.test(steps) ? steps : `./${steps}` }] as const;
  });
  return { ...target.overrides, types: Object.fromEntries(types) };
}
