import { describe, expect, test } from "vitest";
import { Random } from "../../support/random.js";
import { apiVersionOf } from "../../../src/core/api-version.js";
import { resourcePath } from "../../../src/runtime/client/paths.js";
import { isApiError, type Transport } from "../../../src/runtime/public.js";
import type { KindSchema } from "../../../src/schema/public.js";
import { builtinKinds, stablePackages } from "../../../src/schema/builtin/snapshot.js";
import { FakeServer, type TestCluster } from "../../../src/testing/index.js";
import { kubernetes } from "../../support/cluster.js";

const INT64_MAX = "9223372036854775807";
const BEYOND_INT64 = "9223372036854775808";
const KEYS = ["a", "a", "b", "in", "notin", "example.com/a", "A_b", "Example.com/a", "a/", "-a", "é"];
const VALUES = ["x", "x", "y", "", "", "in", "1", "007", "-1", "+1", "1.5", INT64_MAX, BEYOND_INT64];
// NUL is left out: the server's lexer takes it for the end of the text, and ignores what follows.
const SPACES = [" ", " ", " ", "\t", "\n", "\r", "\u00a0", "\f", "\v", "\u2003", "\ufeff"];
const SIGNS = ["=", "==", "!=", ">", "<", "!", "(", ")", ",", "\\"];

/** Tokens as text, now and then with one lost, added or spaced out. */
function spelt(random: Random, tokens: string[]): string {
  if (random.chance(0.1)) tokens.splice(random.below(tokens.length), 1);
  if (random.chance(0.1)) tokens.splice(random.below(tokens.length + 1), 0, random.pick(SIGNS));
  return tokens.map((token) => (random.chance(0.08) ? token + random.pick(SPACES) : token)).join("");
}

const some = (random: Random, most: number, make: () => string[]) =>
  Array.from({ length: 1 + random.below(most) }, () => [",", ...make()])
    .flat()
    .slice(1);

function labelSelector(random: Random): string {
  const key = () => random.pick(random.chance(0.8) ? KEYS.slice(0, 6) : KEYS);
  const terms = [
    () => [...random.some(["!"]), key()],
    () => [key(), random.pick(["=", "==", "!="]), random.pick(VALUES)],
    () => [key(), random.pick([">", "<"]), random.pick(VALUES.slice(6))],
    () => {
      const values = some(random, 5, () => [random.pick(["x", "y", "1", "", "", ""])]);
      return [key(), random.pick([" in", " notin"]), "(", ...values, ")"];
    },
  ];
  return spelt(
    random,
    some(random, 2, () => random.pick(terms)()),
  );
}

const POD_FIELDS = {
  "metadata.name": ["p0", "p1", "..", "a/b", "%"],
  "metadata.namespace": ["selectors", "other"],
  "spec.host": ["east", "west"],
  "spec.nodeName": ["east", "a\\,b", "a\\=b", "a\\\\", "a\\b"],
  "spec.hostNetwork": ["true", "false", "0"],
  "spec.restartPolicy": ["Always"],
  "spec.serviceAccountName": ["default"],
  "status.phase": ["Pending"],
  "status.podIP": ["10.0.0.1"],
  "status.podIPs": ["10.0.0.1"],
  "spec.other": ["x"],
};

function fieldSelector(random: Random): string {
  const term = () => {
    const [field, values] = random.pick(Object.entries(POD_FIELDS));
    return [field, random.pick(["=", "==", "!="]), random.pick([...values, ""])];
  };
  return spelt(random, some(random, 2, term));
}

/** The names selected, or the code of the refusal. */
async function selected(transport: Transport, path: string, query: Record<string, string | number>) {
  try {
    const { body } = await transport.request({ method: "GET", path, query });
    return (body as any).items.map(({ metadata }: any) => metadata.name).join();
  } catch (error) {
    if (!isApiError(error)) throw error;
    return error.code;
  }
}

export function describeSelectors(cluster: TestCluster, schemas: readonly KindSchema[], seeds: number) {
  describe("selectors", () => {
    const fake = new FakeServer({ kubernetes, schemas }).transport;
    const onBoth = <T>(act: (transport: Transport) => Promise<T>) =>
      Promise.all([cluster.transport, fake].map(act));
    const post = (path: string, body: object) =>
      onBoth((transport) => transport.request({ method: "POST", path, body }));

    test("select the same pods, or are refused alike", { timeout: 60_000 * seeds }, async () => {
      const path = "/api/v1/namespaces/selectors/pods";
      await post("/api/v1/namespaces", { metadata: { name: "selectors" } });
      for (const [index, a] of ["x", "y", "", "in", "1", "007", INT64_MAX, BEYOND_INT64].entries()) {
        const labels = { a, ...(index % 2 && { b: "x", in: "1" }), ...(index % 3 && { "example.com/a": a }) };
        const containers = [{ name: "main", image: "nginx" }];
        const spec = { containers, nodeName: ["east", "west"][index % 3], hostNetwork: index === 1 };
        await post(path, { metadata: { name: `p${index}`, labels }, spec });
      }
      const random = new Random(1);
      const queries = [
        ...["a in (x,,)", "a=\u00a0x", `a<${BEYOND_INT64}`, "a>1"].map((text) => ({ labelSelector: text })),
        { fieldSelector: "spec.host=east" },
        ...Array.from({ length: 200 * seeds }, () => ({ labelSelector: labelSelector(random) })),
        ...Array.from({ length: 100 * seeds }, () => ({ fieldSelector: fieldSelector(random) })),
      ];
      const answers = new Set();
      for (const query of queries) {
        const [expected, actual] = await onBoth((transport) => selected(transport, path, query));
        expect.soft(actual, JSON.stringify(query)).toEqual(expected);
        answers.add(expected);
      }
      expect([...answers]).toContain(400);
      expect(answers.size).toBeGreaterThan(20);
    });

    test("name the same fields, for every kind", async () => {
      const kinds = stablePackages(kubernetes)
        .flatMap((each) => builtinKinds(each, kubernetes))
        .filter(({ verbs }) => verbs?.includes("watch") ?? true);
      const shared = ["metadata.name", "metadata.namespace", "name", "spec.host", "status.replicas"];
      for (const kind of [...kinds, ...schemas.map(({ descriptor }) => descriptor)]) {
        for (const field of [...shared, ...kind.selectableFields]) {
          const query = { fieldSelector: `${field}=none` };
          const [expected, actual] = await onBoth((transport) =>
            selected(transport, resourcePath(kind), query),
          );
          expect.soft(actual, `${apiVersionOf(kind)} ${kind.kind} ${field}`).toEqual(expected);
        }
      }
    });

    test("take an event's reporting controller for its source, if it has none", async () => {
      const path = "/api/v1/namespaces/default/events";
      const event = { involvedObject: { namespace: "default" }, reportingComponent: "farm" };
      await post(path, { ...event, metadata: { name: "new" } });
      await post(path, { ...event, metadata: { name: "old" }, source: { component: "other" } });
      const query = { fieldSelector: "source=farm" };
      expect(await onBoth((transport) => selected(transport, path, query))).toEqual(["new", "new"]);
    });
  });
}
