// Controllers and webhooks, for kgen's other folders. Users import public.ts.
export { IDLE_HEADER } from "./manager/cache-check.js";
export {
  decodeFields,
  describeOwner,
  describePath,
  difference,
  encodeFields,
  type FieldPath,
  type FieldSet,
  fieldStep,
  intersection,
  nameOf,
  outside,
  pathOf,
  stepsOf,
  union,
} from "./objects/field-sets.js";
export { type CertificatePair, issueCertificate, newKeyPair, type Subject } from "./tls/x509.js";
export { AdmissionHook } from "./webhook/admission.js";
export { Handlers, handlersOf, type WebhookSource } from "./webhook/handlers.js";
export { withBigInts } from "./webhook/large-integers.js";
export type { WebhookRegistry } from "./webhook/types.js";
