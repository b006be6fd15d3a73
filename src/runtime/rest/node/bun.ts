import { ConfigError } from "../errors.js";

/**
 * Bun's `node:http` before 1.4, and its `ws` before 1.5, ignore the socket that they are given, and would send the
 * request in the clear on one of their own.
 */
export function requireBunAtLeast(minor: number, feature: string): void {
  const { bun = "" } = process.versions;
  if (Number(/^1\.(\d+)/.exec(bun)?.[1]) < minor) {
    throw new ConfigError(`${feature} needs Bun 1.${minor} or later, and this is ${bun}`);
  }
}
