// CEL rules for which a server would refuse the whole CRD.
import { quote } from "../../../core/index.js";
import { type KubernetesVersion, linkSchema, refusedRules } from "../../../schema/index.js";
import type { Diagnostics } from "../../common/diagnostics.js";
import { ruleLocations } from "../../sources/markers/rule-locations.js";
import type { Version } from "./unconverted.js";

export function checkRules(
  { kind, schema }: Version,
  kubernetes: KubernetesVersion,
  diagnostics: Diagnostics,
): void {
  for (const { source, part, field, cause } of refusedRules(linkSchema(schema), kubernetes)) {
    const owner = `${kind.kind} ${kind.version}`;
    diagnostics.error({
      location: ruleLocations.get(source) ?? kind.location,
      message: `Kubernetes ${kubernetes} refuses the ${part} ${quote(source[part])} on ${field ? `${field} of ${owner}` : owner}: ${cause}`,
      fix: `change the ${part}, or name your cluster's release with --kubernetes (kubernetes in a config)`,
    });
  }
}
