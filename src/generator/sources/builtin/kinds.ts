import {
  builtinKinds,
  type BuiltinPackage,
  builtinType,
  type KubernetesVersion,
} from "../../../schema/index.js";
import type { Kind } from "../model.js";

/** The kinds of one of Kubernetes' own packages, as the model holds them. */
export function kindsOfBuiltin(source: BuiltinPackage, kubernetes: KubernetesVersion): Kind[] {
  return builtinKinds(source, kubernetes).map((kind) => ({
    ...kind,
    served: true,
    storage: true,
    schema: builtinType(kind.typeId, kubernetes)?.schema ?? {},
    location: { file: "<built-in>" },
  }));
}
