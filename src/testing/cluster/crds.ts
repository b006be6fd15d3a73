import { systemClock } from "../../runtime/clock.js";
import { waitUntilServed } from "../../runtime/dynamic/crd-wait.js";
import { RESTMapper } from "../../runtime/dynamic/rest-mapper.js";
import type { StoredUnstructured } from "../../runtime/dynamic/unstructured.js";
import type { Transport } from "../../runtime/rest/transport.js";
import { type Manifest, readManifests, upsert } from "./manifests.js";
import type { CrdSource } from "./options.js";

export interface Crd extends Manifest {
  spec: {
    group: string;
    names: { kind: string };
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
}
