import type { RuleEngine } from "../rule-sites.js";
import { evaluate } from "./rules.js";

/** For generated code: evaluates CEL rules as Kubernetes does. */
export const engine: RuleEngine = { evaluate };
