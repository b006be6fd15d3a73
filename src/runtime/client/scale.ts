import type { Scale } from "../../core/index.js";
import { isApiError } from "../rest/errors.js";
import type { Endpoint } from "./endpoint.js";
import type { ApplyOptions } from "./options.js";
import { type Body, sendApply, sendPatch, withName, withTypeMeta } from "./writes.js";

type WireScale = Omit<Scale, "spec" | "status"> & { spec?: object; status?: object };

/**
 * For a custom resource, Kubernetes 1.34 checks an applied scale for conflicts and then fails to store it.
 * A merge patch under the same manager finishes the job, and needs the same permission.
 */
export async function applyScale(
  endpoint: Endpoint,
  name: string,
  body: Body,
  options: ApplyOptions,
): Promise<WireScale> {
  const target = { name, subresource: "scale" };
  try {
    return await sendApply(endpoint, target, body, options);
  } catch (error) {
    const manager = options.fieldManager ?? endpoint.transport.fieldManager;
    if (endpoint.descriptor.builtin || !needsPatchInstead(error, manager)) throw error;
    return sendPatch(endpoint, target, { merge: body }, options);
  }
}

function needsPatchInstead(error: unknown, manager: string | undefined): boolean {
  if (!isApiError(error)) return false;
  const { code, message = "", details } = error.status;
  if (code === 500) return message.includes("invalid group/version: autoscaling/v1");
  // The server counts an earlier such patch as another manager's, though it has the same name.
  const ownPatch = `conflict with ${JSON.stringify(manager)} with subresource "scale"`;
  const causes = details?.causes ?? [];
  return code === 409 && causes.length > 0 && causes.every((cause) => cause.message?.startsWith(ownPatch));
}

export function asScale(scale: Body, name: string): Body {
  return withName(withTypeMeta(scale, { apiVersion: "autoscaling/v1", kind: "Scale" }), name);
}

/** The server leaves zeroes out. */
export function withReplicas(scale: WireScale): Scale {
  return { ...scale, spec: { replicas: 0, ...scale.spec }, status: { replicas: 0, ...scale.status } };
}
