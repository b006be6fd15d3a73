import type { RequestOptions } from "../client/options.js";
import { groupVersionPath } from "../client/paths.js";
import { isNotFound, isTransportClosed } from "../rest/errors.js";
import type { ResponseHeaders, Transport } from "../rest/transport.js";
import {
  fromAggregated,
  fromResourceList,
  legacyGroupVersions,
  type GroupDiscoveryList,
  type LegacyRoot,
  type ResourceList,
} from "./discovery-documents.js";
import { apiVersionOf, parseApiVersion } from "../../core/index.js";
import type { ApiGroup, ApiResource, DiscoveryFailure, DiscoveryResult } from "./resources.js";

/** Kubernetes 1.29 has the same document only as v2beta1. */
const AGGREGATED =
  "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," +
  "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json";
const TIMEOUT_MS = 32_000;

export interface ServerVersion {
  major: string;
  minor: string;
  /** Such as `v1.34.3`. */
  gitVersion: string;
  gitCommit: string;
  buildDate: string;
  platform: string;
}

export interface DiscoveryOptions {
  /** False asks each group version in turn, as on servers before 1.30. Default: true. */
  aggregated?: boolean | undefined;
}

type VersionReport = { group: string; version: string; resources: ApiResource[] } | DiscoveryFailure;

/** Asks the server what it serves. It keeps nothing; `RESTMapper` does. Each request may take 32 s by default. */
export class Discovery {
  readonly #transport: Transport;
  readonly #aggregated: boolean;

  constructor(transport: Transport, { aggregated = true }: DiscoveryOptions = {}) {
    this.#transport = transport;
    this.#aggregated = aggregated;
  }

  async serverVersion(options: RequestOptions = {}): Promise<ServerVersion> {
    return (await this.#get<ServerVersion>("/version", options)).document;
  }

  /** Every group and resource. A group version that does not answer is listed under `failures`. */
  async discover(options: RequestOptions = {}): Promise<DiscoveryResult> {
    // An aggregated server on its own has no core group.
    const core = this.#reportsUnder("/api", options).catch((error: unknown) => {
      if (isNotFound(error)) return [];
      throw error;
    });
    const reports = (await Promise.all([core, this.#reportsUnder("/apis", options)])).flat();
    const served = reports.filter((report) => "resources" in report);
    return {
      groups: groupsOf(served),
      resources: served.flatMap(({ resources }) => resources),
      failures: reports.filter((report) => "error" in report),
    };
  }

  /** The resources of one group version, such as `apps/v1`. Rejects with a 404 if it is not served. */
  async resourcesFor(apiVersion: string, options: RequestOptions = {}): Promise<ApiResource[]> {
    const groupVersion = parseApiVersion(apiVersion);
    const { document } = await this.#get<ResourceList>(groupVersionPath(groupVersion), options);
    return fromResourceList(groupVersion, document);
  }

  async #reportsUnder(root: string, options: RequestOptions): Promise<VersionReport[]> {
    const accept = this.#aggregated ? AGGREGATED : undefined;
    const { document, headers } = await this.#get<GroupDiscoveryList & LegacyRoot>(root, options, accept);
    if (headers["content-type"]?.includes("as=APIGroupDiscoveryList")) return aggregatedReports(document);
    return Promise.all(
      legacyGroupVersions(document).map(async (groupVersion) => {
        try {
          return { ...groupVersion, resources: await this.resourcesFor(apiVersionOf(groupVersion), options) };
        } catch (error) {
          if (options.signal?.aborted || isTransportClosed(error)) throw error;
          return { ...groupVersion, error: error as Error };
        }
      }),
    );
  }

  async #get<Document>(
    path: string,
    { signal, timeoutMs = TIMEOUT_MS }: RequestOptions,
    accept = "application/json",
  ): Promise<{ document: Document; headers: ResponseHeaders }> {
    const request = { method: "GET", path, headers: { accept }, signal, timeoutMs } as const;
    const { body, headers } = await this.#transport.request(request);
    if (typeof body !== "object" || body === null) {
      throw new Error(`GET ${path}: the reply is not a JSON object; is this a Kubernetes API server?`);
    }
    return { document: body as Document, headers };
  }
}

function aggregatedReports({ items }: GroupDiscoveryList): VersionReport[] {
  return (items ?? []).flatMap(({ metadata, versions = [] }) =>
    versions.map((entry) => {
      const groupVersion = { group: metadata?.name ?? "", version: entry.version };
      if (entry.freshness !== "Stale")
        return { ...groupVersion, resources: fromAggregated(groupVersion.group, entry) };
      const error = new Error(
        `the discovery of ${apiVersionOf(groupVersion)} is stale: its server does not answer`,
      );
      return { ...groupVersion, error };
    }),
  );
}

function groupsOf(served: readonly Exclude<VersionReport, DiscoveryFailure>[]): ApiGroup[] {
  const groups = new Map<string, ApiGroup>();
  for (const { group: name, version, resources } of served) {
    const { preferredVersion = version, versions = [] } = groups.get(name) ?? {};
    groups.set(name, { name, preferredVersion, versions: [...versions, { version, resources }] });
  }
  return [...groups.values()];
}
