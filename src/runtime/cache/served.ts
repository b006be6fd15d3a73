import type { Transport } from "../rest/transport.js";
import type { Filter } from "./filter.js";

interface Discovery {
  readonly groups?: readonly { readonly versions: readonly { readonly groupVersion: string }[] }[];
  readonly resources?: readonly { readonly name: string }[];
}

/** Whether discovery lists what there is, and leaves this kind out. A 404 alone may be a gateway's, in an outage. */
export async function isLeftOut(
  transport: Transport,
  { group, apiVersion, plural }: Filter["kind"],
  options: { readonly signal: AbortSignal; readonly timeoutMs: number },
): Promise<boolean> {
  const get = async (path: string): Promise<Discovery> =>
    (await transport.request({ method: "GET", path, urgent: true, ...options })).body ?? {};
  if (group !== "") {
    const versions = (await get("/apis")).groups?.flatMap((listed) => listed.versions);
    if (versions?.every(({ groupVersion }) => groupVersion !== apiVersion)) return true;
  }
  const { resources } = await get(`/${group === "" ? "api" : "apis"}/${apiVersion}`);
  return resources?.every(({ name }) => name !== plural) ?? false;
}
