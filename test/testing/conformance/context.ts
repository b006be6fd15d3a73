import { beforeEach, expect } from "vitest";
import { type ApiRequest, isApiError, type Transport } from "../../../src/runtime/public.js";
import { createNamespace } from "../../support/cluster.js";

/** What FakeServer and TestCluster have in common. */
export interface Server {
  readonly transport: Transport;
  compact(): unknown;
}

export type Context = ReturnType<typeof useContext>;

/** Gives each test a namespace of its own, and generated clients for it. */
export function useContext(server: Server, gen: any) {
  let namespace = "";
  beforeEach(async () => {
    namespace = await createNamespace(server.transport);
  });
  const clientset = () => new gen.Clientset(server.transport);
  return {
    server,
    gen,
    clientset,
    namespace: () => namespace,
    manors: () => clientset().farmV1().manors(namespace),
    widgets: () => clientset().shopV1().widgets(namespace),
  };
}

export const manor = (name: string, spec: object = {}, metadata: object = {}) => ({
  metadata: { name, ...metadata },
  spec: { image: "nginx", ...spec },
});

export const names = ({ items }: { items: any[] }) => items.map(({ metadata }) => metadata.name);

/** `409 Conflict`, followed by the fields that the server blames. */
export async function refusal(attempt: Promise<unknown>): Promise<string> {
  try {
    await attempt;
    return "accepted";
  } catch (error) {
    if (!isApiError(error)) throw error;
    const fields = new Set(error.status.details?.causes?.flatMap(({ field }) => field ?? []));
    return [error.code, error.reason, ...[...fields].sort()].filter(Boolean).join(" ");
  }
}

export async function take<Event>(count: number, events: AsyncIterable<Event>): Promise<Event[]> {
  const taken: Event[] = [];
  for await (const event of events) if (taken.push(event) === count) break;
  return taken;
}

/** Each cause of a refusal, with its field. */
export async function causes(attempt: Promise<unknown>): Promise<string[] | undefined> {
  const error = await attempt.then(
    () => undefined,
    (thrown: unknown) => (isApiError(thrown) ? thrown : Promise.reject(thrown)),
  );
  return error?.status.details?.causes?.map(({ field, message }) => `${field}: ${message}`);
}

/** For what a real cluster does in the background. */
export const eventually = (read: () => Promise<unknown>) =>
  expect.poll(read, { timeout: 90_000, interval: 50 });

/** Requests by path, for kinds that have no generated client. */
export function raw(server: Pick<Server, "transport">) {
  const send = async (request: ApiRequest): Promise<any> => {
    const url = new URL(request.path, "http://test");
    const query = Object.fromEntries(url.searchParams);
    return (await server.transport.request({ ...request, path: url.pathname, query })).body;
  };
  const headers = { "content-type": "application/merge-patch+json" };
  return {
    get: (path: string) => send({ method: "GET", path }),
    post: (path: string, body: object) => send({ method: "POST", path, body }),
    patch: (path: string, body: object) => send({ method: "PATCH", path, body, headers }),
    remove: (path: string, body?: object) => send({ method: "DELETE", path, body }),
  };
}
