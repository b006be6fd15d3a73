// Each rule for built-in kinds, on a real server, on the fake and in the command.
import { beforeAll, describe, expect, test } from "vitest";
import { DynamicClient, isApiError, type Transport } from "../../../src/runtime/public.js";
import { FakeServer, type TestCluster } from "../../../src/testing/index.js";
import { validateManifests } from "../../../src/generator/validate/index.js";
import { kubernetes, kubernetesMinor } from "../../support/cluster.js";
import { scratch } from "../../support/generate.js";
import { CRDS } from "./crds.js";
import { OTHER_UPDATES, OTHERS } from "./others.js";
import { WORKLOAD_UPDATES, WORKLOADS } from "./workloads.js";

interface Answer {
  code: number;
  fields: string[];
  object?: any;
}

let serial = 0;
const named = (object: any, name = `case-${serial++}`) => ({
  ...object,
  metadata: { ...(!object.metadata?.generateName && { name }), ...object.metadata },
});
const sorted = (fields: string[]) => [...new Set(fields)].sort();
const clients = new WeakMap<Transport, DynamicClient>();

async function send(
  transport: Transport,
  object: any,
  verb: "create" | "apply",
  dryRun = false,
): Promise<Answer> {
  if (!clients.has(transport)) clients.set(transport, new DynamicClient(transport));
  const dynamic = clients.get(transport)!;
  const resource = await dynamic.mapper.resourceFor(object);
  const client: any = dynamic.resource(
    resource,
    /^(Cluster|Custom)/.test(object.kind) ? undefined : "default",
  );
  try {
    const options = { fieldValidation: "Strict", ...(dryRun && { dryRun }) };
    return { code: 200, fields: [], object: await client[verb](object, options) };
  } catch (error) {
    if (!isApiError(error)) throw error;
    const fields = (error.status.details?.causes ?? []).map(({ field = "" }) =>
      field.replace(/^(<nil>|\[\])$/, ""),
    );
    return { code: error.code, fields: sorted(fields) };
  }
}

/** One run of the command. Gives the fields that it blames in each object. */
async function command(objects: object[], old: object[] = []): Promise<string[][]> {
  const cwd = scratch({
    ...Object.fromEntries(objects.map((object, index) => [`new/${index}.json`, JSON.stringify(object)])),
    "old.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: old }),
  });
  const { summary, diagnostics } = await validateManifests({
    cwd,
    manifests: ["new"],
    old: ["old.json"],
    kubernetes,
  });
  expect(summary.valid + summary.invalid).toBe(objects.length);
  return objects.map((_, index) => {
    const own = diagnostics.filter(({ location }) => location?.file === `new/${index}.json`);
    return sorted(own.map(({ path, message }) => path ?? message));
  });
}

/** The server may blame more fields than kgen does, and blames none for a body that it cannot decode. */
function expectSameVerdict(real: Answer, fake: Answer, fields: string[]) {
  expect(real.code === 200, `the server blames ${real.fields.join()}`).toBe(fields.length === 0);
  expect(fake.code, `the fake blames ${fake.fields.join()}`).toBe(real.code);
  if (real.code === 400) return;
  expect(fake.fields).toEqual(fields);
  expect(real.fields).toEqual(expect.arrayContaining(fields));
}

const CASES = [...WORKLOADS, ...OTHERS, ...CRDS].map(([title, object, ...fields], index) => {
  return { title, object: named(object), fields, index };
});
const UPDATES = [...WORKLOAD_UPDATES, ...OTHER_UPDATES].map(([before, title, after, ...fields]) => {
  const old = named(before);
  return { title, old, object: named(after, old.metadata.name), fields };
});

export function describeRules(cluster: TestCluster) {
  // The rules are those of 1.34 and later.
  describe.skipIf(kubernetesMinor < 34)("the rules for built-in kinds", () => {
    const fake = new FakeServer({ kubernetes });
    const answers: { real: Answer; fake: Answer }[] = [];
    let blamed: string[][];
    beforeAll(async () => {
      for (const { object } of CASES) {
        const isDryRun = object.kind === "CustomResourceDefinition";
        const create = (transport: Transport) => send(transport, object, "create", isDryRun);
        answers.push({ real: await create(cluster.transport), fake: await create(fake.transport) });
      }
      blamed = await command(CASES.map(({ object }) => object));
    });

    test.for(CASES)("$title", ({ fields, index }) => {
      const { real, fake } = answers[index]!;
      expectSameVerdict(real, fake, fields);
      expect(blamed[index]).toEqual(fields);
      const written = ({ data, binaryData, spec }: any = {}) => [data, binaryData, spec?.containers];
      expect(written(fake.object)).toEqual(written(real.object));
    });

    test("nothing that the server adds to an object counts as a change", async () => {
      const accepted = CASES.filter(({ fields }) => fields.length === 0).map(({ object }) => object);
      const stored = answers.flatMap(({ real }) => real.object ?? []);
      expect((await command(accepted, stored)).flat()).toEqual([]);
    });

    test.for(UPDATES)("a change of $title", async ({ old, object, fields }) => {
      const stored = await send(cluster.transport, old, "apply");
      await send(fake.transport, old, "apply");
      const real = await send(cluster.transport, object, "apply");
      expectSameVerdict(real, await send(fake.transport, object, "apply"), fields);
      expect(await command([object], [stored.object])).toEqual([fields]);
    });
  });
}
