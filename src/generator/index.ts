export {
  type ClientsetTarget,
  type Config,
  type CrdTarget,
  type HelmChart,
  type RbacTarget,
  type RuntimeTarget,
  type Target,
  type WebhookTarget,
  defineConfig,
} from "./config/config.js";
export { type GenerateOptions, generate } from "./generate/generate.js";
export {
  type GenerateError,
  type GenerateResult,
  type TargetResult,
  isGenerateError,
} from "./generate/result.js";
export type { Diagnostic } from "./common/diagnostics.js";
