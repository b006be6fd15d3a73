import { AsyncLocalStorage } from "node:async_hooks";
import type { Check } from "./endpoints.js";

const probing = new AsyncLocalStorage<true>();
let running = 0;

/** Whether the caller is part of a health or readiness check, whose requests must not wait behind others. */
export function isProbing(): boolean {
  return probing.getStore() === true;
}

export function asProbe(check: Check): Check {
  return async () => {
    running++;
    try {
      return await probing.run(true, check);
    } finally {
      // On Node 20, every promise is slower for as long as a storage is enabled.
      if (--running === 0) probing.disable();
    }
  };
}
