import { Diagnostics } from "../common/diagnostics.js";
import type { Target } from "../config/config.js";
import { kindNames, withModel } from "../config/sources.js";
import { nothingServed } from "../emit/index.js";
import { planClientset } from "../model/plan.js";
import type { Plugin } from "../plugin/index.js";
import type { Generator } from "./generator.js";
import { runPlugins } from "./plugins.js";

/** A command whose whole output is that of one plugin, after which it is named. */
export function generatorOf(plugin: Plugin): Generator<Target> {
  return {
    async produce(target, context) {
      const { model, ...product } = await withModel(target, {}, context, ({ model }, diagnostics) => {
        // No code is written, so a clash of names in it matters only if a kind was left out for it.
        const naming = new Diagnostics();
        const { modules } = planClientset(model, undefined, naming);
        const served = model.kinds.filter((kind) => kind.served);
        if (modules.flatMap(({ kinds }) => kinds).length < served.length)
          for (const diagnostic of naming.all) diagnostics.add(diagnostic);
        if (served.length === 0) diagnostics.error(nothingServed(model));
        return runPlugins([{ plugin }], { model, modules, extension: ".js" }, plugin.name, context);
      });
      return { ...product, kinds: kindNames(model.kinds.filter(({ served }) => served)) };
    },
  };
}
