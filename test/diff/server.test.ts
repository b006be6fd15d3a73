// The verdicts, held against a real server on which each CRD is upgraded in place. SEED and CRDS vary the sample.
import { expect, test, vi } from "vitest";
import { Random } from "../support/random.js";
import { isApiError } from "../../src/runtime/rest/errors.js";
import { describeWithCluster } from "../support/cluster.js";
import { type RandomCrd, randomCrds, randomObject } from "./random-crds.js";
import { diffOf } from "./support.js";

const seed = Number(process.env.SEED ?? 1);
const count = Number(process.env.CRDS ?? 50);
const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const AT_ONCE = 25;

/** Every scalar and empty container, with its path. */
function leavesOf(value: unknown, path = ""): string[] {
  if (typeof value !== "object" || value === null) return [`${path}=${JSON.stringify(value)}`];
  return [path, ...Object.entries(value).flatMap(([key, member]) => leavesOf(member, `${path}/${key}`))];
}

/** What was written and came back before, but does not now. */
function lost(written: object, before: unknown, after: unknown): string[] {
  const [was, is] = [new Set(leavesOf(before)), new Set(leavesOf(after))];
  return leavesOf(written).filter((leaf) => was.has(leaf) && !is.has(leaf));
}

/** With a default that shows which of the two the server is using. */
function labelled(crd: RandomCrd, side: string): RandomCrd {
  const copy = structuredClone(crd);
  for (const { schema } of copy.spec.versions)
    schema.openAPIV3Schema.properties![side] = { type: "boolean", default: true };
  return copy;
}

describeWithCluster("a real server", {}, (cluster) => {
  const counts = { crds: 0, invalid: 0, safe: 0, flagged: 0, confirmed: 0, objects: 0 };

  /** Undefined if the server refuses it. */
  const send = (
    method: "GET" | "POST" | "PUT" | "PATCH",
    path: string,
    body?: object,
    query = {},
  ): Promise<any> =>
    cluster.transport
      .request({
        method,
        path,
        body,
        query,
        ...(method === "PATCH" && { headers: { "content-type": "application/merge-patch+json" } }),
      })
      .then(
        (response) => response.body,
        (error: unknown) => {
          if (!isApiError(error) || ![400, 404, 422].includes(error.code)) throw error;
        },
      );

  /** What the upgrade does to objects that the server took. Undefined if either CRD is invalid. */
  async function damageOf(
    random: Random,
    before: RandomCrd,
    after: RandomCrd,
  ): Promise<unknown[] | undefined> {
    const { group } = before.spec;
    for (const crd of [before, after])
      if (!(await send("POST", CRDS, crd, { dryRun: "All" }))) return undefined;
    const served = before.spec.versions.filter((version) => version.served);
    if (served.length === 0) return undefined;
    await cluster.installCrds([labelled(before, "old")]);

    const things = (version: string) => `/apis/${group}/${version}/namespaces/default/things`;
    const create = (version: string, name: string, written: object, query = {}) =>
      send(
        "POST",
        things(version),
        { apiVersion: `${group}/${version}`, kind: "Thing", metadata: { name }, ...written },
        query,
      );
    const attempts = served.flatMap((version) =>
      Array.from({ length: 10 }, async (_, index) => {
        const [name, written] = [`${version.name}-${index}`, randomObject(random, version)];
        const other = `${things(random.pick(served).name)}/${name}`;
        const created = await create(version.name, name, written, { fieldValidation: "Strict" });
        if (created === undefined) return [];
        return [{ version: version.name, name, written, created, other, seen: await send("GET", other) }];
      }),
    );
    const objects = (await Promise.all(attempts)).flat();
    counts.objects += objects.length;
    const [first] = objects;
    if (first === undefined) return undefined;

    const { spec } = labelled(after, "new");
    if (!(await send("PATCH", `${CRDS}/${before.metadata.name}`, { spec })))
      return ["the upgrade is refused"];
    await vi.waitUntil(async () => !(await send("GET", `${things(first.version)}/${first.name}`))?.old, {
      timeout: 120_000,
      interval: 200,
    });

    const damage = [];
    const dryRun = { dryRun: "All" };
    for (const { version, name, written, created, other, seen } of objects) {
      const read = await send("GET", `${things(version)}/${name}`);
      const outcomes = {
        read,
        readInOther: await send("GET", other),
        created: await create(version, "again", written, dryRun),
        rewritten: read && (await send("PUT", `${things(version)}/${name}`, read, dryRun)),
      };
      for (const [action, outcome] of Object.entries(outcomes)) {
        const leaves = outcome
          ? lost(written, action === "readInOther" ? seen : created, outcome)
          : ["refused"];
        if (leaves.length > 0) damage.push({ version, written, action, leaves });
      }
    }
    return damage;
  }

  test(
    "keeps every object whole, wherever none is said to break",
    { timeout: 60_000 + count * 3000 },
    async () => {
      const missed: string[] = [];
      const check = async (index: number) => {
        const random = new Random(seed * 100_003 + index);
        const [before, after] = randomCrds(random, `g${index}.example.com`);
        const { changes } = await diffOf(before, after);
        const isFlagged = changes.some(({ breaks }) => breaks.includes("objects"));
        const damage = await damageOf(random, before, after);
        counts.crds++;
        counts[damage === undefined ? "invalid" : isFlagged ? "flagged" : "safe"]++;
        if (damage?.length && isFlagged) counts.confirmed++;
        else if (damage?.length)
          missed.push(
            JSON.stringify({
              index,
              before: before.spec.versions,
              after: after.spec.versions,
              changes,
              damage: damage[0],
            }),
          );
      };
      for (let start = 0; start < count; start += AT_ONCE) {
        // Each CRD that the server serves slows it down.
        if (start > 0) await cluster.transport.request({ method: "DELETE", path: CRDS });
        await Promise.all(
          Array.from({ length: Math.min(AT_ONCE, count - start) }, (_, index) => check(start + index)),
        );
      }
      if (process.env.CRDS) console.log(counts);
      expect(missed).toEqual([]);
      expect(counts.safe).toBeGreaterThan(count / 6);
      expect(counts.confirmed).toBeGreaterThan(counts.flagged / 4);
    },
  );
});
