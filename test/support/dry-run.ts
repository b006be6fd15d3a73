import type { KindDescriptor } from "../../src/core/descriptor.js";
import { resourcePath } from "../../src/runtime/client/paths.js";
import type { JsonObject } from "../../src/core/json-values.js";
import { isApiError } from "../../src/runtime/rest/errors.js";
import type { Transport } from "../../src/runtime/rest/transport.js";
import type { Fault, FaultReason } from "../../src/schema/public.js";
import { RULES_SKIPPED } from "../../src/schema/write.js";

export interface ServerVerdict {
  readonly accepted: boolean;
  /** Undefined if the request was refused before validation, for an unknown field or the like. */
  readonly faults: readonly Fault[] | undefined;
  readonly rulesSkipped: boolean;
  readonly message: string;
}

export function collectionPath(descriptor: KindDescriptor): string {
  return resourcePath(descriptor, descriptor.scope === "Cluster" ? undefined : "default");
}

/** What a real server says to a strict create, or to an update of the object or its status, in `default`. */
export async function dryRun(
  transport: Transport,
  descriptor: KindDescriptor,
  body: JsonObject,
  write: "create" | "update" | "status" = "create",
): Promise<ServerVerdict> {
  const { name } = body["metadata"] as { name: string };
  const path =
    collectionPath(descriptor) + { create: "", update: `/${name}`, status: `/${name}/status` }[write];
  const query = { dryRun: "All", fieldValidation: "Strict" };
  try {
    await transport.request({ method: write === "create" ? "POST" : "PUT", path, query, body });
    return { accepted: true, faults: [], rulesSkipped: false, message: "" };
  } catch (error) {
    if (!isApiError(error) || (error.code !== 400 && error.code !== 422)) throw error;
    const causes = (error.status.details?.causes ?? []).map(({ field = "", reason, message = "" }) => ({
      path: field === "<nil>" ? "" : field,
      reason: reason as FaultReason,
      message,
    }));
    const faults = causes.filter(({ message }) => message !== RULES_SKIPPED.message);
    return {
      accepted: false,
      faults: error.code === 400 ? undefined : faults,
      rulesSkipped: faults.length < causes.length,
      message: error.message,
    };
  }
}

/** Faults as lines that compare equal whatever their order. */
export function linesOf(faults: readonly Fault[]): string[] {
  return [...new Set(faults.map(({ path, reason, message }) => `${path} ${reason} ${message}`))].sort();
}
