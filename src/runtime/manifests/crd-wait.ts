import { sleep, systemClock } from "../clock.js";
import type { Transport } from "../rest/transport.js";
import { dynamicResourceClient } from "../dynamic/resource-client.js";
import { isNoMatch, type RESTMapper } from "../dynamic/rest-mapper.js";
import type { StoredUnstructured } from "../dynamic/unstructured.js";

const CRDS = { group: "apiextensions.k8s.io", version: "v1", resource: "customresourcedefinitions" };
const FIRST_POLL_MS = 20;
const SLOWEST_POLL_MS = 1000;

export interface Crd extends StoredUnstructured {
  spec: {
    group: string;
    names: { kind: string };
    scope: string;
    versions: { name: string; served: boolean }[];
  };
  status?: { conditions?: { type: string; status: string; message?: string }[] | null };
}

/** Resolves once the CRD is established and discovery lists each version that it serves. */
export async function waitUntilServed(
  { transport, mapper }: { transport: Transport; mapper: RESTMapper },
  applied: StoredUnstructured,
  { deadline, signal }: { deadline: number; signal: AbortSignal | undefined },
): Promise<void> {
  const { name } = applied.metadata;
  const crds = dynamicResourceClient(transport, CRDS, undefined);
  let crd = applied as Crd;
  for (let delayMs = FIRST_POLL_MS; !(await isServed(mapper, crd, signal)); delayMs *= 2) {
    if (systemClock.now() >= deadline) throw new Error(`the CRD ${name} was applied, but is not served yet`);
    await sleep(systemClock, Math.min(delayMs, SLOWEST_POLL_MS), signal);
    crd = (await crds.get(name, { signal })) as Crd;
    const names = crd.status?.conditions?.find(({ type }) => type === "NamesAccepted");
    // Right after the write, the condition may still describe the CRD's old names.
    if (names?.status === "False" && delayMs >= SLOWEST_POLL_MS / 2) {
      throw new Error(`the CRD ${name} was applied, but its names are refused: ${names.message}`);
    }
  }
}

async function isServed(
  mapper: RESTMapper,
  { spec, status }: Crd,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const holds = (wanted: string): boolean =>
    status?.conditions?.some(({ type, status }) => type === wanted && status === "True") ?? false;
  if (!holds("Established") || !holds("NamesAccepted")) return false;
  try {
    for (const { name, served } of spec.versions) {
      if (served)
        await mapper.resourceFor({ apiVersion: `${spec.group}/${name}`, kind: spec.names.kind }, { signal });
    }
    return true;
  } catch (error) {
    if (isNoMatch(error)) return false;
    throw error;
  }
}
