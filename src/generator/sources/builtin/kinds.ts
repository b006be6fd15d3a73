import { builtinKinds, type BuiltinPackage, builtinType } from "../../../schema/index.js";
import type { Kind } from "../model.js";

/** The kinds of one of Kubernetes' own packages, as the model holds them. */
export function kindsOfBuiltin(source: BuiltinPackage): Kind[] {
  return builtinKinds(source).map((kind) => ({
    ...kind,
    served: true,
    storage: true,
    schema: builtinType(kind.typeId)?.schema ?? {},
    location: { file: "<built-in>" },
  }));
}
