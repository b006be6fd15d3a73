import type { Scale } from "../../core/index.js";
import { isApiError } from "../rest/errors.js";
import type { Endpoint } from "./endpoint.js";
import type { ApplyOptions, RequestOptions, WriteOptions } from "./options.js";
import { type Body, sendApply, sendPatch, sendWrite, withName, withTypeMeta } from "./writes.js";

type WireScale = Omit<Scale, "spec" | "status"> & { spec?: object; status?: object };

const subresource = "scale";

export async function getScale(endpoint: Endpoint, name: string, options: RequestOptions): Promise<Scale> {
  return withReplicas(await endpoint.send({ verb: "get", name, subresource }, options));
}

export async function updateScale(
  endpoint: Endpoint,
  name: string,
  scale: Body,
  options: WriteOptions,
): Promise<Scale> {
  return withReplicas(
    await sendWrite(endpoint, { verb: "update", name, subresource, body: complete(scale, name) }, options),
  );
}

/**
 * For a custom resource, Kubernetes 1.34 checks an applied scale for conflicts and then fails to store it.
 * A merge patch under the same manager finishes the job, and needs the same permission.
 */
export async function applyScale(
  endpoint: Endpoint,
  name: string,
  scale: Body,
  options: ApplyOptions,
): Promise<Scale> {
  const body = complete(scale, name);
  try {
    return withReplicas(await sendApply(endpoint, { name, subresource }, body, options));
  } catch (error) {
    const manager = options.fieldManager ?? endpoint.transport.fieldManager;
    if (endpoint.descriptor.builtin || !needsPatchInstead(error, manager)) throw error;
    return withReplicas(await sendPatch(endpoint, { name, subresource }, { merge: body }, options));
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

function complete(scale: Body, name: string): Body {
  return withName(withTypeMeta(scale, { apiVersion: "autoscaling/v1", kind: "Scale" }), name);
}

/** The server leaves zeroes out. */
function withReplicas(scale: WireScale): Scale {
  return { ...scale, spec: { replicas: 0, ...scale.spec }, status: { replicas: 0, ...scale.status } };
}
