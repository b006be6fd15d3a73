import { expect, test } from "vitest";
import { columnsOf, type PrinterColumn } from "../../src/runtime/public.js";
import { describeWithCluster } from "../support/cluster.js";
import { crdFor } from "../support/crds.js";
import { Random } from "../support/random.js";
import { compareWithTable } from "../support/tables.js";

const TYPES = ["string", "integer", "number", "boolean", "date"];

/** An object that a wildcard meets has one field, since the server takes them in a random order. */
const SPEC = {
  text: "héllo",
  empty: "",
  count: 3,
  ratio: 1.5,
  yes: true,
  nothing: null,
  none: [],
  "a.b/c": "dotted",
  one: { only: { deep: [{ leaf: 1 }, { leaf: "two" }] } },
  grid: [[1, 2], [], [3]],
  numbers: [5, 6, 7, 8],
  mixed: [1, "a", null, 2.5, true, { k: 1 }],
  items: [
    { type: "Ready", status: "True", n: 1, f: 0.5, ok: true, tags: ["x", "y"] },
    { type: 'it\'s (a) "b"\t', status: "False", n: 2, f: 2.5, ok: false, tags: [] },
    { type: "Synced", n: 3, same: "Synced", tags: ["z"] },
  ],
};

const PATHS = String.raw`
  . .spec .spec. .spec.missing.more .spec.text.more .spec.constructor .spec.numbers.length .spec.nothing.more
  .spec.a\.b/c .spec.a.b/c .spec['a\.b/c'] .spec['a.b/c'] .spec['one.only'] .spec['text','count'] .spec['missing','count']
  .spec.one.* .spec.one.*.* .spec.one.\* .spec.one[*] .spec.numbers.* .spec.text.* .spec.empty.* .spec.text[0]
  .spec.numbers[*] .spec.numbers[] .spec.numbers[3] .spec.numbers[4] .spec.numbers[-1] .spec.numbers[-4] .spec.numbers[-5]
  .spec.numbers[-1:] .spec.numbers[1:3] .spec.numbers[1:9] .spec.numbers[3:1] .spec.numbers[2:2] .spec.numbers[:-1]
  .spec.numbers[::2] .spec.numbers[1::0] .spec.numbers[::-1] .spec.numbers[:0] .spec.numbers[2,0] .spec.numbers[0,9]
  .spec.none[0] .spec.none[*] .spec.none[-1:] .spec.nothing[0] .spec.grid[*][0] .spec.grid[1:][*] .spec.grid[::2][-1]
  .spec.one..leaf ..leaf .spec.one.. .spec.one...* .spec.one..[0] .spec.text.. .spec.count.. .spec.items..same
  .spec.items[*].same .spec.items[?(@.same)].n .spec.items[?(@.tags[1])].n .spec.items[1:2][?(@.n)] .spec.items[?(@.tags[*])].n
  .spec.items[?(@.type=="Synced")].n .spec.items[?(@.type=='Ready')] .spec.items[?(@.type!="Ready")].status
  .spec.items[?(@.type==Ready)].n .spec.items[?(@.type="Ready")].n .spec.items[?(@.type==="Ready")].n
  .spec.items[?(@.type=="\x52e\u0061d\171")].n .spec.items[?(@.type==@.same)].n .spec.items[?(@.type>"S")].n
  .spec.items[?(@.n>1)].n .spec.items[?(@.n>=1)].n .spec.items[?(@.n<1)].n .spec.items[?(@.n<=1)].n .spec.items[?(2<@.n)].n
  .spec.items[?(@.n==2.0)].n .spec.items[?(@.n=="2")].n .spec.items[?(@.f>1.0)].n .spec.items[?(@.f>1)].n
  .spec.items[?(@.ok==false)].n .spec.items[?(@.ok>false)].n .spec.items[?(@.tags[*]=="x")].n .spec.items[?($.n==+3)].n
  .spec.numbers[?(@>6)] .spec.mixed[?(@==1)] .spec.one[?(@.only)] .spec.nothing[?(@)] .spec.items[?()].n
  .spec.text}/{.spec.count .spec.text}{.spec.numbers[9] .spec.text}more .spec.text$ .spec@.text
`
  .trim()
  .split(/\s+/)
  .concat(
    String.raw`.spec.items[?(@.type == "it's (a) \"b\"\t")].n`,
    String.raw`.spec.items[?( @.type == 'it\'s (a) "b"\t' )].n`,
    ...[
      " .text",
      ".text 'other'",
      ".missing 'other'",
      ".text 7",
      ".missing 7",
      ".text true",
      ".text word",
    ].map((rest) => `.spec${rest}`),
    ".spec.numbers[1, 0]",
  );

const UNPARSABLE = String.raw`
  .spec.items[ .spec["text"] .spec.items[a] .spec.items[-] .spec..* .spec....a .spec.a,.spec.b .spec.a\ .spec.a}{[
  .spec.items[99999999999999999999] .spec.items[?(@.n==1&&@.n==2)] .spec.items[?(@.type=="\d")] .spec.items[?(@.n==1.2.3)]
  .spec.items[?(@.type=="a)] .spec.items[?(@.n==1)x] .spec.items[?(@.type=='\"')] .spec.items[?(@.tags[?(@=="x")])]
`
  .trim()
  .split(/\s+/);

const PIECES = String.raw`
  .type .n .tags .k [*] [0] [-1] [1:] [:2] [0,1] ['n'] @ 's' 1 [ ] ( ) ? " , \ } { - :
  [?(@.n)] [?(@.n>1)] [?(@==3)] [?(@[0])] [?(@.tags[0]=='z')] [?(@.n@x)] [?(@!='x')]
`
  .trim()
  .split(/\s+/)
  .concat(" ");

const SECONDS_AGO = [-60, -1, 0, 119, 120, 185, 599, 600, 10_799, 10_800, 11_000, 28_799, 28_800, 172_799]
  .concat([2, 2.5, 7.99, 8, 729.9, 730, 800, 2919.9, 2920, 150_000].map((days) => days * 86_400))
  .map((seconds) => () => new Date(Date.now() - seconds * 1000).toISOString());

const VALUES = [
  [0, -7, 1e6, 1e-5, 0.0001, -2.9, 1234567.5, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)],
  // Which integer Go makes of these depends on the processor.
  process.arch === "x64" ? [1e21, 2n ** 63n] : [],
  [true, false, null, "", "null", "7", "true", "<a&b>", [], {}, [2n ** 60n + 1n, 1e-7, 1e21, null]],
  [{ b: "<&>\u2028\u2029\b\f\u0001\u007f😀", 10: 1, 9: 2n ** 60n + 1n, a: { é: [] } }],
  ["2020-01-02T03:04:05+05:30", "2020-01-02T3:04:05,5Z", "0001-01-01T00:00:00Z", "9999-01-01T00:00:00Z"],
  ["2020-02-30T00:00:00Z", "2020-01-02", "2020-01-02t03:04:05z", "2020-01-02T03:04:05"],
].flat();

describeWithCluster("cellsOf and columnsOf give the server's Table", {}, (cluster) => {
  let kinds = 0;

  /** Serves a version for each list of columns, stores the specs, and compares each version's Table. */
  async function compare(tables: PrinterColumn[][], specs: () => object[]): Promise<unknown[][][]> {
    const crd = crdFor(
      { type: "object", "x-kubernetes-preserve-unknown-fields": true },
      { kind: `Kind${++kinds}` },
    );
    const { group, names } = crd.spec;
    crd.spec.versions = tables.map((additionalPrinterColumns, index) => ({
      ...crd.spec.versions[0]!,
      name: `v${index + 1}`,
      storage: index === 0,
      additionalPrinterColumns,
    }));
    await cluster.installCrds(crd);
    const path = `/apis/${group}/v1/namespaces/default/${names.plural}`;
    for (const [index, spec] of specs().entries()) {
      const body = { apiVersion: `${group}/v1`, kind: names.kind, metadata: { name: `row-${index}` }, spec };
      await cluster.transport.request({ method: "POST", path, body });
    }
    const results = [];
    for (const [index, printerColumns] of tables.entries()) {
      const version = `v${index + 1}`;
      const kind = { ...names, group, version, apiVersion: `${group}/${version}`, printerColumns };
      results.push(await compareWithTable(cluster.transport, kind));
    }
    return results;
  }

  const column = (jsonPath: string, type = "string") => ({ name: jsonPath, type, jsonPath });
  const inEveryType = (jsonPath: string) => TYPES.map((type) => column(jsonPath, type));

  test("for each type of value in each type of column", async () => {
    const specs = () =>
      [...VALUES, ...SECONDS_AGO.map((timestamp) => timestamp())].map((value) => ({ value }));
    const [rows] = await compare([inEveryType(".spec.value")], specs);
    expect(rows).toHaveLength(VALUES.length + SECONDS_AGO.length);
  });

  test("for odd paths", async () => {
    const [[cells]] = await compare([PATHS.flatMap(inEveryType)], () => [SPEC]);
    expect(cells).toHaveLength(1 + PATHS.length * TYPES.length);
  });

  test("with no columns, with a format and a priority, and up to a path that cannot be parsed", async () => {
    const first = { ...column(".spec.count", "integer"), format: "int32", priority: 1 };
    const broken = UNPARSABLE.map((path) => [first, column(path), column(".spec.text")]);
    const [[plain], ...others] = await compare([[], ...broken], () => [SPEC]);
    expect(plain).toEqual(["row-0", expect.stringMatching(/^\d+s$/)]);
    expect(others).toEqual(UNPARSABLE.map(() => [["row-0", 3]]));
  });

  test("for random paths", async () => {
    const random = new Random(24);
    const columns = Array.from({ length: 3000 }, () => {
      const pieces = Array.from({ length: 1 + random.below(4) }, () => random.pick(PIECES));
      return column(`.spec.${random.pick(["items", "grid", "mixed"])}${pieces.join("")}`);
    });
    const parses = (one: PrinterColumn) =>
      columnsOf({ apiVersion: "v1", kind: "Any", printerColumns: [one] }).length === 2;
    const refused = columns.filter((one) => !parses(one)).slice(0, 30);
    const [[cells]] = await compare([columns.filter(parses), ...refused.map((one) => [one])], () => [SPEC]);
    expect(cells.filter((cell) => cell !== null).length).toBeGreaterThan(200);
  });
});
