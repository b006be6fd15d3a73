import { resolve } from "node:path";
import type { Diagnostics, Location, Problem } from "../../common/diagnostics.js";
import { apiVersionOf, fieldOf, parseApiVersion } from "../../../core/index.js";
import type { Kind, Model } from "../model.js";
import {
  connect,
  isApiError,
  isForbidden,
  isNotFound,
  type Query,
  type Transport,
} from "../../../runtime/index.js";
import { builtinPackages, type KubernetesVersion, nearestKubernetesVersion } from "../../../schema/index.js";
import { readCrd } from "../crd/index.js";
import { combineModels } from "../merge.js";
import type { SourceRequest } from "../request.js";
import type { Located, OpenApiDocument, ResourceList } from "./document.js";
import { readOpenApi } from "./index.js";
import { unreadKind } from "./kinds.js";
import { describeMismatch, discoveryMismatch, documentMismatch } from "./mismatches.js";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
/** A CRD can be a megabyte, so pages are small. */
const CRDS_PER_PAGE = 100;
const CONCURRENT_GROUP_VERSIONS = 8;
const DISCOVERY_TIMEOUT_MS = 32_000;

const CRDS_FORBIDDEN: Problem = {
  location: locationOf(CRDS),
  message:
    "cannot list CRDs, and without them custom resources would lose their printer columns and scale paths",
  fix: "use credentials that may list customresourcedefinitions; or leave custom resources out with --include; or save their /openapi/v3 documents and pass those",
};

interface Page {
  metadata?: { continue?: string };
  items?: {
    metadata?: { name?: string };
    spec?: object;
    status?: { acceptedNames?: object; conditions?: { type: string; status: string }[] | null };
  }[];
}

interface GroupList {
  groups?: { versions?: { groupVersion: string }[] }[];
}

/** Every kind that a server serves: custom resources from their CRDs, the rest from OpenAPI and discovery. */
export async function readCluster(
  request: SourceRequest,
  kubernetes: KubernetesVersion,
  diagnostics: Diagnostics,
): Promise<Model> {
  const model = await withCluster(request, diagnostics, (transport) =>
    new ClusterReader(transport, diagnostics).read(kubernetes, request.onProgress),
  );
  return model ?? { kinds: [], types: new Map() };
}

/** The known release that is nearest to the server's. */
export function readClusterVersion(
  request: SourceRequest,
  diagnostics: Diagnostics,
): Promise<KubernetesVersion | undefined> {
  return withCluster(request, diagnostics, async (transport) => {
    const { body } = await transport.request({
      method: "GET",
      path: "/version",
      timeoutMs: DISCOVERY_TIMEOUT_MS,
    });
    // A server that emulates an older release has that one's API.
    const [emulated, built] = [fieldOf(body, "emulationMinor"), fieldOf(body, "gitVersion")];
    return nearestKubernetesVersion(
      typeof emulated === "string" && /^\d+$/.test(emulated) ? `1.${emulated}` : String(built),
    );
  });
}

async function withCluster<T>(
  request: SourceRequest,
  diagnostics: Diagnostics,
  use: (transport: Transport) => Promise<T>,
): Promise<T | undefined> {
  const { kubeconfig, context } = request.cluster ?? {};
  let transport: Transport | undefined;
  try {
    transport = await connect({ kubeconfig: kubeconfig && resolve(request.cwd, kubeconfig), context });
    return await use(transport);
  } catch (error) {
    diagnostics.error({
      message: `cannot read the cluster: ${(error as Error).message}`,
      fix: isApiError(error)
        ? "use credentials that may read discovery, as `kubectl api-versions` does"
        : "check --kubeconfig and --context, and that the server is running",
    });
    return undefined;
  } finally {
    await transport?.close();
  }
}

class ClusterReader {
  readonly #transport: Transport;
  readonly #diagnostics: Diagnostics;
  readonly #documents: Located<OpenApiDocument>[] = [];
  readonly #discovery: Located<ResourceList>[] = [];
  readonly #unread: Kind[] = [];
  #mayListCrds = true;

  constructor(transport: Transport, diagnostics: Diagnostics) {
    this.#transport = transport;
    this.#diagnostics = diagnostics;
  }

  async read(kubernetes: KubernetesVersion, onProgress: SourceRequest["onProgress"]): Promise<Model> {
    const { groups = [] } = (await this.#get("/apis")) as GroupList;
    const served = groups.flatMap(({ versions = [] }) => versions.map(({ groupVersion }) => groupVersion));
    const custom = combineModels(await this.#readCrds());
    const fromCrds = new Set(custom.kinds.map(apiVersionOf));
    const others = ["v1", ...served].filter((apiVersion) => !fromCrds.has(apiVersion));

    let done = 0;
    const queue = others.values();
    const work = async (): Promise<void> => {
      for (const apiVersion of queue) {
        await this.#readGroupVersion(apiVersion);
        onProgress?.(++done, others.length);
      }
    };
    await Promise.all(Array.from({ length: CONCURRENT_GROUP_VERSIONS }, work));
    const { kinds, types } = readOpenApi(this.#documents, this.#discovery, kubernetes, this.#diagnostics);
    const published = kinds.map((kind) =>
      this.#mayListCrds || kind.builtin !== false ? kind : { ...kind, unread: CRDS_FORBIDDEN },
    );
    return combineModels([{ kinds: [...published, ...this.#unread], types }, custom]);
  }

  async #get(path: string, query?: Query): Promise<unknown> {
    const timeoutMs = path === CRDS ? undefined : DISCOVERY_TIMEOUT_MS;
    return (await this.#transport.request({ method: "GET", path, query, timeoutMs })).body;
  }

  async #readCrds(): Promise<Model[]> {
    const models: Model[] = [];
    let token: string | undefined;
    try {
      do {
        const page = (await this.#get(CRDS, { limit: CRDS_PER_PAGE, continue: token })) as Page;
        for (const item of page.items ?? []) models.push(...(await this.#readCrd(item)));
        token = page.metadata?.continue || undefined;
      } while (token !== undefined);
    } catch (error) {
      if (!isForbidden(error) && !isNotFound(error)) throw error;
      this.#mayListCrds = !isForbidden(error);
    }
    return models;
  }

  async #readCrd(item: NonNullable<Page["items"]>[number]): Promise<Model[]> {
    const location = locationOf(`${CRDS}/${item.metadata?.name}`);
    const { acceptedNames, conditions } = item.status ?? {};
    const has = (type: string, status: string): boolean =>
      conditions?.some((condition) => condition.type === type && condition.status === status) === true;
    const namesClash = has("NamesAccepted", "False");
    if (namesClash && !has("Established", "True")) {
      const message = "skipped: the server does not serve this CRD, because its names clash with another's";
      this.#diagnostics.warn({ location, message, fix: "rename or delete one of them" });
      return [];
    }
    // A CRD whose names came to clash later is still served, under those that were accepted.
    const spec = namesClash ? { ...item.spec, names: acceptedNames } : item.spec;
    const value = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", ...item, spec };
    return [await readCrd({ value, locate: () => location }, this.#diagnostics)];
  }

  async #readGroupVersion(apiVersion: string): Promise<void> {
    const path = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
    try {
      const list = await this.#get(path);
      const document = await this.#get(`/openapi/v3${path}`).catch((error: unknown) => {
        if (!isNotFound(error)) throw error;
        return {};
      });
      const mismatch = discoveryMismatch(list) ?? documentMismatch(document);
      if (mismatch !== undefined) throw new SyntaxError(`in its reply, ${describeMismatch(mismatch)}`);
      this.#discovery.push({ value: list as ResourceList, location: locationOf(path) });
      this.#documents.push({
        value: document as OpenApiDocument,
        location: locationOf(`/openapi/v3${path}`),
      });
    } catch (error) {
      if (isBuiltin(apiVersion)) throw error;
      this.#unread.push(
        unreadKind(parseApiVersion(apiVersion), "", {
          location: locationOf(path),
          message: `cannot read ${apiVersion}: ${(error as Error).message}`,
          fix: `see why with \`kubectl get apiservices\`, or leave it out with --exclude ${apiVersion}`,
        }),
      );
    }
  }
}

function isBuiltin(apiVersion: string): boolean {
  return builtinPackages().some((known) => known.servedIn.length > 0 && apiVersionOf(known) === apiVersion);
}

function locationOf(path: string): Location {
  return { file: `<cluster>${path}` };
}
