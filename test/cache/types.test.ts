import { expect, test } from "vitest";
import { compileSnippets } from "../support/compile.js";
import { generateInScratch, sampleCrds } from "../support/generate.js";

const PRELUDE = `
import * as kgen from "kgen/runtime";
import { Clientset, InformerFactory } from "./gen/index.js";
import { Manor, deepCopyManor, type ManorInformer, type ManorLister } from "./gen/farm.example.com/v1/index.js";
declare const clientset: Clientset;
const manors = clientset.farmV1().manors("prod");
const informers = new InformerFactory(clientset, { namespace: "prod" });
const informer: ManorInformer = informers.farmV1().manors();
const lister: ManorLister = informer.lister();
const cached = lister.get("prod", "web");`;

const ACCEPTED = {
  "the usual program": `
    informer.addEventHandler({ onAdd(manor) {}, onUpdate(old, manor) {}, onDelete(manor) {} });
    await informers.start();
    informer.lister().list({ namespace: "prod", labelSelector: "tier=web" });
    const mine = cached && deepCopyManor(cached);
    if (mine) mine.spec.size = 3;
    const uid: string = cached!.metadata.uid;
    informers.farmV1().barns().lister().get("red")?.spec?.capacity;
    await informers.stop();`,
  "cached objects go back to verbs": `
    await manors.update(cached!);
    await manors.updateStatus({ ...cached!, status: { replicas: 1 } });
    await manors.create({ metadata: { name: "b", labels: cached!.metadata.labels }, spec: cached!.spec });
    await manors.patch("web", { merge: { spec: cached!.spec } });
    await manors.apply({ metadata: { name: "b" }, spec: cached!.spec });`,
  "indexes, events and transforms": `
    await using scoped = new InformerFactory(clientset, { transform: kgen.dropManagedFields });
    const byPort = informer.addIndex("port", (manor) => manor.spec.ports?.map(({ port }) => port));
    const ports: number[] = byPort.values();
    const image: string | undefined = byPort.get(80)[0]?.spec.image;
    informer.addIndex("expose", (manor) => manor.spec.expose).get("NodePort");
    lister.list({ owner: cached! });
    kgen.objectKey(cached!);
    for await (const event of informer) if (event.type === "update") event.old.spec.size.toFixed();
    scoped.farmV1().manors({ transform: kgen.dropManagedFields, fieldSelector: { "spec.image": "x" } });
    scoped.farmV1().manors({ transform(manor) { manor.status = undefined; } });
    const namespace: string = scoped.metadataInformerFor(Manor).lister().get("a", "b")!.metadata.namespace;`,
  "waiting, narrowed by a type guard": `
    const any = await kgen.waitFor(manors, "web", (manor) => manor.status?.replicas === 3, { timeoutMs: 60_000 });
    const size: number = any.spec.size;
    await kgen.waitFor(manors, "web", async (manor) => manor.spec.ports?.some(({ port }) => port === 80));
    const counted = await kgen.waitFor(manors, "web",
      (manor): manor is typeof manor & { status: { replicas: number } } => manor.status?.replicas !== undefined);
    const replicas: number = counted.status.replicas;
    await kgen.waitUntilGone(clientset.farmV1().barns(), "red", { uid: any.metadata.uid });
    const nodes = new kgen.DynamicClient(clientset.transport).resource({ group: "", version: "v1", resource: "nodes" });
    const uid: string = (await kgen.waitFor(nodes, "a", (node) => node["status"])).metadata.uid;`,
  "generic code": `
    function names<T extends kgen.KindTypes>(kind: kgen.KindDescriptor<T>): string[] {
      const generic = informers.informerFor(kind);
      generic.addEventHandler({ onAdd: (object) => kgen.objectKey(object) });
      generic.addIndex("app", (object) => object.metadata.labels?.["app"]);
      informers.metadataInformerFor(kind).lister().getByKey("a/b")?.metadata.uid.length;
      return generic.lister().list().map((object) => object.metadata.name);
    }
    names(Manor);
    const plain = informers.informerFor(Manor as kgen.KindDescriptor).lister();
    plain.get("a", "b") ?? plain.get("a");
    const all: kgen.Informer[] = [informer, informers.farmV1().barns(), informers.metadataInformerFor(Manor)];`,
};

const REFUSED: Record<string, RegExp> = {
  'kgen.waitUntilGone(clientset.farmV1().manors(), "web");': /'get' is missing/,
  '(await kgen.waitFor(manors, "web", () => true)).status.replicas;': /possibly 'undefined'/,
  "cached!.spec.size = 3;": /read-only/,
  "cached!.spec.ports?.push({ port: 1 });": /'push' does not exist/,
  'cached!.metadata.labels!["a"] = "b";': /only permits reading/,
  "informer.addEventHandler({ onAdd(manor) { manor.spec.size = 3; } });": /read-only/,
  'lister.get("web");': /Expected 2 arguments/,
  'informers.farmV1().barns().lister().get("prod", "red");': /Expected 1 arguments/,
  'informers.farmV1().manors({ fieldSelector: { "spec.size": "2" } });': /spec\.size/,
  'informer.addIndex("size", (manor) => manor.spec.size).get("2");': /'string' is not assignable/,
  "informers.metadataInformerFor(Manor).lister().list()[0]?.spec;": /'spec' does not exist/,
  'manors.update(informers.metadataInformerFor(Manor).lister().get("a", "b")!);': /PartialObjectMetadata/,
};

test.for(["7", "5.9"] as const)(
  "TypeScript %s takes what is right and refuses what is wrong",
  async (typescript) => {
    const { folder } = await generateInScratch({ inputs: [sampleCrds] });
    const snippets = { ...ACCEPTED, ...Object.fromEntries(Object.keys(REFUSED).map((code) => [code, code])) };
    expect(await compileSnippets(folder, PRELUDE, snippets, { typescript })).toEqual({
      ...Object.fromEntries(Object.keys(ACCEPTED).map((name) => [name, []])),
      ...Object.fromEntries(
        Object.entries(REFUSED).map(([code, error]) => [code, [expect.stringMatching(error)]]),
      ),
    });
  },
);
