import type { CrdTarget } from "../config/config.js";
import { type Conversion, emitCrds } from "../emit/crd/index.js";
import { Diagnostics } from "../common/diagnostics.js";
import type { Model } from "../sources/model.js";
import { serviceReferenceOf } from "../sources/webhook/webhook.js";
import { renderHeader } from "../output/header.js";
import { filterModel } from "../sources/filter.js";
import type { Generator } from "./generator.js";
import { kindNames, withModel } from "../config/sources.js";
import { kustomizationOf } from "./kustomization.js";

export const crdGenerator: Generator<CrdTarget> = {
  async produce(target, context) {
    const header = renderHeader("yaml", { generator: "crd", licence: context.licence });
    const { embeddedObjectMeta, maxDescriptionLength, allowUnconverted } = target;
    const { kubernetes } = context.inputs;
    const { model, ...product } = await withModel(
      target,
      { purpose: "crds" },
      context,
      async (loaded, diagnostics) => {
        const conversion = conversionOf(target, loaded.model, diagnostics);
        if (diagnostics.hasErrors) return [];
        const options = {
          header,
          embeddedObjectMeta,
          maxDescriptionLength,
          conversion,
          allowUnconverted,
          kubernetes,
        };
        const files = emitCrds(loaded.model, options, diagnostics);
        // The CEL compiler is slow to load.
        if (files.some(({ text }) => text.includes("x-kubernetes-validations")))
          (await import("../emit/crd/rules.js")).checkRules(loaded.model, options, diagnostics);
        return files;
      },
    );
    if (target.kustomization) product.files.push(kustomizationOf(product.files, "crd", context));
    return { ...product, kinds: kindNames(model.kinds) };
  },
};

function conversionOf(
  { conversionService, conversionKinds, injectCaFrom }: CrdTarget,
  model: Model,
  diagnostics: Diagnostics,
): Conversion | undefined {
  if (conversionService === undefined) {
    if ((conversionKinds ?? injectCaFrom) === undefined) return undefined;
    return void diagnostics.error({
      message: "the kinds to convert and the CA to inject are used only with a conversion webhook",
      fix: "add --conversion-service <namespace/name> (conversionService in a config)",
    });
  }
  const { kinds } = model;
  const chosen = conversionKinds?.flatMap((pattern) => {
    const matched = filterModel(model, { include: [pattern] }, new Diagnostics()).kinds;
    if (matched.length === 0) {
      diagnostics.error({
        message: `--conversion-kinds ${pattern} (conversionKinds in a config) matches no kind`,
        fix: `name one such as ${kinds[0]?.group}/${kinds[0]?.kind}`,
      });
    }
    return matched;
  });
  return { service: serviceReferenceOf(conversionService), kinds: new Set(chosen ?? kinds), injectCaFrom };
}
