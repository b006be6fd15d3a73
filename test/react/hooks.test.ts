import { useList, useObject } from "kgen/react";
import { createFetchTransport, type KindDescriptor } from "kgen/runtime";
import { createElement, StrictMode, Suspense, useEffect, useState } from "react";
import { hydrateRoot } from "react-dom/client";
import { renderToString } from "react-dom/server";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Barn, Manor } from "../cache/harness.js";
import { apiError, networkError, SimulatedServer } from "../cache/simulated-server.js";
import { ManualClock, settle } from "../support/manual-clock.js";
import { container, mount, probe, provide } from "./harness.js";

const PROD = { namespace: "prod" };
const WEB = { metadata: { labels: { tier: "web", zone: "a" } } };

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => void vi.useRealTimers());

async function pass(ms = 100) {
  for (const step of [0, ms]) {
    await vi.advanceTimersByTimeAsync(step);
    for (let turn = 0; turn < 5; turn++) await settle();
  }
}

function serverWith(...keys: string[]) {
  const server = new SimulatedServer(new ManualClock());
  for (const key of keys) server.put(key, WEB);
  return server;
}

function refuse(server: SimulatedServer, error: unknown, only = (_query: any) => true) {
  server.intercept = ({ query }) => {
    if (only(query)) throw error;
  };
  server.reset();
}

/** Makes transports as a render would. The token chooses the server. */
function fetchTransports(servers: Record<string, SimulatedServer>) {
  const fetch = async (url: string, { headers, signal }: any) => {
    const { pathname: path, searchParams } = new URL(url);
    const server = servers[headers.authorization.replace("Bearer ", "")]!;
    const { body } = await server.stream({
      method: "GET",
      path,
      query: Object.fromEntries(searchParams),
      signal,
    });
    return new Response(ReadableStream.from(body));
  };
  return (token: string) => createFetchTransport({ server: "http://127.0.0.1:1", token, fetch });
}

test("a list loads, follows changes in batches, and keeps what has not changed", async () => {
  const server = serverWith("prod/b", "prod/a", "other/c");
  const list = probe(useList);
  const { render } = mount();
  render(provide(server, list.with(Manor, PROD)));
  await pass();
  const first = list.results.at(-1);
  render(provide(server, list.with(Manor, { ...PROD })));
  expect(list.results.at(-1)).toBe(first);
  expect(Object.isFrozen(first.items[0].metadata.labels)).toBe(true);
  server.put("prod/c");
  await pass(10);
  server.delete("prod/b");
  await pass();
  expect(list.lines).toEqual(["loading", "a b", "a c"]);
  expect(list.results.at(-1).items[0]).toBe(first.items[0]);
});

test("equal requests share one watch in strict mode, which ends soon after the last component", async () => {
  const server = serverWith("prod/a");
  const spellings = [
    { tier: "web", zone: "a" },
    { zone: "a", tier: "web" },
    " zone in (a, a), tier==web,zone=a",
    { matchLabels: { tier: "web" }, matchExpressions: [{ key: "zone", operator: "In", values: ["a"] }] },
  ];
  const { render, element } = mount();
  const list = probe(useList);
  const show = async (selectors: unknown[], ms?: number) => {
    const lists = selectors.map((labelSelector) => list.with({ ...Manor }, { ...PROD, labelSelector }));
    render(createElement(StrictMode, null, provide(server, ...lists)));
    await pass(ms);
    return [element.textContent, server.requests.length, server.connections.size];
  };
  expect(await show(spellings)).toEqual(["aaaa", 1, 1]);
  expect(await show(spellings.slice(3), 2000)).toEqual(["a", 1, 1]);
  expect(await show([], 500)).toEqual(["", 1, 1]);
  expect(await show(spellings.slice(2), 2000)).toEqual(["aa", 1, 1]);
  expect(list.lines).toEqual(["loading", "a"]);
  expect(await show([], 1000)).toEqual(["", 1, 0]);
  expect(vi.getTimerCount()).toBe(0);
  expect(await show(spellings)).toEqual(["aaaa", 2, 1]);
});

test("no render sees the objects of earlier arguments, or of an earlier transport", async () => {
  const [one, two] = [serverWith("prod/a", "test/b"), serverWith("test/c")];
  const list = probe(useList);
  const { render } = mount();
  for (const [server, namespace] of [
    [one, "prod"],
    [one, "test"],
    [two, "test"],
  ] as const) {
    const before = list.results.length;
    render(provide(server, list.with(Manor, { namespace })));
    expect(list.results[before]).toMatchObject({ items: [], loading: true });
    await pass(1000);
  }
  expect(list.lines).toEqual(["loading", "a", "loading", "b", "loading", "c"]);
  expect([one.connections.size, two.connections.size]).toEqual([0, 1]);
});

test("a transport made in each render keeps its watches, until its options change or it is closed", async () => {
  const servers = { ann: serverWith("prod/a"), bob: serverWith("prod/b") };
  const transportFor = fetchTransports(servers);
  const made: AsyncDisposable[] = [];
  // Each result renders the parent, which would never end if each new transport meant a new list.
  const list = probe((onResult) => {
    const result = useList(Manor, PROD);
    useEffect(() => onResult(result), [result, onResult]);
    return result;
  });
  const App = ({ token }: { token: string }) => {
    const transport = transportFor(token);
    made.push(transport);
    return provide(transport, list.with(useState()[1]));
  };
  const { render } = mount();
  const show = async (token: string) => {
    render(createElement(App, { token }));
    await pass(1000);
  };
  await show("ann");
  await show("ann");
  expect([list.lines, servers.ann.requests.length]).toEqual([["loading", "a"], 1]);
  await made[0]![Symbol.asyncDispose]();
  await pass();
  await show("bob");
  expect(list.lines).toEqual(["loading", "a", "loading", "a", "loading", "b"]);
  expect([servers.ann.connections.size, servers.bob.connections.size]).toEqual([0, 1]);
});

test("useObject watches one name, and tells an absent object from loading", async () => {
  const server = serverWith("prod/other");
  const object = probe(useObject);
  const { render } = mount();
  const steps = [
    () => render(provide(server, object.with(Manor, { ...PROD, name: "web" }))),
    () => server.put("prod/web"),
    () => server.delete("prod/web"),
    () => render(provide(server, object.with(Manor, { ...PROD, name: "other" }))),
  ];
  for (const step of steps) {
    step();
    await pass();
  }
  expect(object.lines).toEqual(["loading", "none", "web", "none", "loading", "other"]);
  expect(server.requests.map(({ query }) => query.fieldSelector)).toEqual([
    "metadata.name=web",
    "metadata.name=other",
  ]);
});

test("errors are values that stay the same while they last, and clear when they mend", async () => {
  const server = serverWith("prod/a");
  const list = probe(useList);
  refuse(server, networkError("ECONNREFUSED"));
  mount().render(provide(server, list.with(Manor, PROD)));
  await pass();
  for (const error of [
    apiError(404, "NotFound"),
    undefined,
    networkError("ECONNRESET"),
    undefined,
    apiError(403, "Forbidden"),
    undefined,
  ]) {
    if (error) refuse(server, error);
    else server.intercept = undefined;
    await pass(8000);
  }
  await server.close();
  await pass(8000);
  expect(list.lines).toEqual([
    "loading",
    "error ECONNREFUSED",
    "error 404",
    "a",
    "a reconnecting ECONNRESET",
    "a",
    "a reconnecting ECONNRESET",
    "a error 403",
    "a",
    "a error ERR_TRANSPORT_CLOSED",
  ]);
  expect(vi.getTimerCount()).toBe(0);
});

test("someone who may list but not watch sees one steady error", async () => {
  const server = serverWith("prod/a");
  server.intercept = ({ query }) => {
    if (query.watch) throw apiError(403, "Forbidden");
  };
  const list = probe(useList);
  mount().render(provide(server, list.with(Manor, PROD)));
  await pass();
  const settled = list.results.length;
  await pass(20_000);
  expect(server.verbs.filter((verb) => verb === "list").length).toBeGreaterThan(2);
  expect([list.lines.at(-1), list.results.length]).toEqual(["a error 403", settled]);
});

test.each<[(...args: any[]) => unknown, KindDescriptor, unknown, string]>([
  [useList, Manor, { labelSelector: "tier in (" }, "invalid label selector"],
  [useList, Manor, { fieldSelector: { "spec.image": undefined } }, "spec.image is undefined"],
  [useList, Manor, { namespace: "a/b" }, 'may not contain "/"'],
  [useList, Manor, { namespace: ["a", "b"] }, "must be a string"],
  [useList, Manor, { labels: {} }, 'no option "labels"'],
  [useList, Barn, PROD, "Barn is cluster-scoped"],
  [useObject, Manor, { name: "a" }, "Manor needs a namespace"],
  [useObject, Manor, PROD, "the name may not be empty"],
  [useObject, Manor, undefined, "must be a plain object"],
])(
  "bad arguments are an error that sends nothing and clears: case %#",
  async (hook, kind, options, message) => {
    const server = serverWith("prod/a");
    const user = probe(hook);
    const { render } = mount();
    for (let again = 0; again < 2; again++) render(provide(server, user.with(kind, options)));
    await pass();
    expect([new Set(user.results).size, server.requests]).toEqual([1, []]);
    render(provide(server, user.with(Manor, hook === useList ? PROD : { ...PROD, name: "a" })));
    await pass();
    expect(user.lines).toEqual([expect.stringContaining(message), "loading", "a"]);
  },
);

test("a render that is thrown away starts nothing", async () => {
  const server = serverWith("prod/a");
  const list = probe(useList);
  const never = new Promise(() => {});
  const Suspends = () => {
    throw never;
  };
  const children = [list.with(Manor), createElement(Suspends)];
  mount().render(provide(server, createElement(Suspense, { fallback: "wait" }, ...children)));
  await pass();
  expect([list.lines, server.requests]).toEqual([["loading"], []]);
});

test("a server renders the loading state with no request or timer, and a page hydrates it", async () => {
  const server = serverWith("prod/a");
  const tree = provide(
    server,
    probe(useList).with(Manor),
    probe(useObject).with(Manor, { ...PROD, name: "a" }),
  );
  const element = container();
  element.innerHTML = renderToString(tree);
  expect([element.textContent, server.requests, vi.getTimerCount()]).toEqual(["loadingloading", [], 0]);

  const onRecoverableError = vi.fn();
  const root = hydrateRoot(element, tree, { onRecoverableError });
  await pass();
  expect([element.textContent, onRecoverableError.mock.calls]).toEqual(["aa", []]);
  expect(renderToString(tree)).toBe("loading<!-- -->loading");
  root.unmount();
});

test("a missing provider or transport is named", () => {
  const list = probe(useList).with(Manor);
  expect(() => renderToString(list)).toThrow("useList needs a <KubernetesProvider>");
  expect(() => renderToString(provide(Promise.resolve() as any, list))).toThrow("needs a transport");
});
