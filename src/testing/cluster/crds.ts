import {
  RESTMapper,
  type StoredUnstructured,
  systemClock,
  type Transport,
  waitUntilServed,
} from "../../runtime/index.js";
import { type Manifest, readManifests, upsert } from "./manifests.js";
import type { CrdSource } from "./options.js";

export interface Crd extends Manifest {
  spec: {
    group: string;
    names: { kind: string; plural: string };
    versions: { name: string; served: boolean }[];
    conversion?: { strategy: string; webhook?: { clientConfig?: { service?: { path?: string } } } };
  };
}

const CRDS_PATH = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

export function readCrds(sources: CrdSource | readonly CrdSource[]): Promise<Crd[]> {
  return readManifests(sources, ["CustomResourceDefinition"], "crds");
}

/** Creates or replaces each CRD, and waits until all are served. */
export async function installCrds(
  transport: Transport,
  crds: readonly Crd[],
  timeoutMs: number,
): Promise<void> {
  const stored: StoredUnstructured[] = [];
  for (const crd of crds)
    stored.push((await upsert(transport, CRDS_PATH, crd, "spec")) as StoredUnstructured);
  const cluster = { transport, mapper: new RESTMapper(transport) };
  const deadline = systemClock.now() + timeoutMs;
  for (const crd of stored) await waitUntilServed(cluster, crd, { deadline, signal: undefined });
  for (const { spec } of crds) await warmUp(transport, spec);
}

/** The server builds a version's watch cache at the first request, and answers 429 until it has. */
async function warmUp(
  transport: Transport,
  { group, names, versions, conversion }: Crd["spec"],
): Promise<void> {
  // A list would need the webhook, which starts later.
  if (conversion?.strategy === "Webhook") return;
  for (const { name, served } of versions) {
    if (served) await transport.request({ method: "GET", path: `/apis/${group}/${name}/${names.plural}` });
  }
}
