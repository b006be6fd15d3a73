// CEL rules for which a server would refuse the whole CRD.
import { quote } from "../../../core/index.js";
import { linkSchema, refusedRules } from "../../../schema/index.js";
import type { Diagnostics } from "../../common/diagnostics.js";
import { ruleLocations } from "../../sources/markers/rule-locations.js";
import type { Model } from "../../sources/model.js";
import type { CrdOptions } from "./index.js";
import { structuralSchema } from "./structural.js";

export function checkRules(model: Model, options: CrdOptions, diagnostics: Diagnostics): void {
  const { kubernetes } = options;
  for (const kind of model.kinds) {
    const shape = linkSchema(structuralSchema(kind, model, options, diagnostics));
    for (const { source, part, field, cause } of refusedRules(shape, kubernetes)) {
      const place = `${field && `${field} of `}${kind.kind} ${kind.version}`;
      diagnostics.error({
        location: ruleLocations.get(source) ?? kind.location,
        message: `Kubernetes ${kubernetes} refuses the ${part} ${quote(source[part])} on ${place}: ${cause}`,
        fix: `change the ${part}, or name your cluster's release with --kubernetes (kubernetes in a config)`,
      });
    }
  }
}
