export type * from "./events.js";
export { SharedInformerFactory } from "./factory.js";
export { dropManagedFields, objectKey } from "./objects.js";
export type * from "./options.js";
export type * from "./types.js";
export {
  type WaitableClient,
  waitFor,
  type WaitOptions,
  waitUntilGone,
  type WaitUntilGoneOptions,
} from "./wait.js";
export type { WaitTimeoutError } from "./wait-timeout.js";
