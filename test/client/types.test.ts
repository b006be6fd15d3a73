import { beforeAll, describe, expect, test } from "vitest";
import { compileSnippets } from "../support/compile.js";
import { generateInScratch, sampleCrds } from "../support/generate.js";

const prelude = `
import { clientFor, type DeepReadonly, type JsonPatchOperation, type KindTypes, type KindDescriptor, type ResourceClient, type AllNamespacesClient, type ApplyConfiguration, waitFor, type Transport } from "kgen/runtime";
import { Clientset, type Kinds, scheme } from "./gen/index.js";
import { Barn, deepCopyManor, Manor, type ManorClient, type ManorList, type StoredManor } from "./gen/farm.example.com/v1/index.js";
declare const transport: Transport;
declare const web: StoredManor;
declare const cached: DeepReadonly<StoredManor>;
const clientset = new Clientset(transport);
const manors = clientset.farmV1().manors("prod");`;

/** Code → what the compiler's message must say. */
const mistakes: Record<string, RegExp> = {
  'manors.create({ metadata: { name: "a" }, spec: { image: "x", szie: 1 } });':
    /'szie' does not exist in type '\w+<ManorSpec>'/,
  'manors.create({ metadata: { name: "a" }, spec: {} });': /'image' is missing/,
  'manors.create({ kind: "Barn", metadata: { name: "a" }, spec: { image: "x" } });':
    /'"Barn"' is not assignable to type '"Manor"'/,
  'manors.apply({ metadata: { name: "a" }, spec: { expose: "Nope" } });':
    /'"Nope"' is not assignable to type '.*(NodePort|ManorSpecExpose)/,
  "manors.apply({ metadata: {}, spec: { size: 1 } });": /'name' is missing/,
  "clientset.farmV1().barns().updateStatus;": /'updateStatus' does not exist on type 'BarnClient'/,
  "clientset.farmV1().barns().applyStatus;": /'applyStatus' does not exist on type 'BarnClient'/,
  "clientset.farmV1().barns().getScale;": /'getScale' does not exist on type 'BarnClient'/,
  'clientset.cnatV1alpha1().ats("a").applyScale;': /'applyScale' does not exist on type 'AtClient'/,
  'clientset.farmV1().barns("prod");': /Expected 0 arguments/,
  'clientset.farmV1().manors().get("web");': /'get' does not exist on type 'AllNamespacesClient<ManorTypes>'/,
  'clientFor(transport, Manor).get("web");': /'get' does not exist on type 'AllNamespacesClient<ManorTypes>'/,
  'clientFor(transport, Barn, "prod");': /not assignable to parameter/,
  'clientset.group("farm.example.com/v2");': /farm.example.com\/v1|keyof Clients/,
  'manors.patch("web", { json: [{ op: "remove", path: "/spec/szie" }] });':
    /a path that exists, unlike \/spec\/szie/,
  'manors.patch("web", { json: [{ op: "remove", path: "spec/size" }] });': /a path that exists/,
  'manors.patch("web", { json: [{ op: "remove", path: "/spec/ports/first" }] });': /a path that exists/,
  'manors.patch("web", { json: [{ op: "remove", path: "/spec/image/length" }] });': /a path that exists/,
  'manors.patch("web", { json: [{ op: "copy", from: "/spec/imgae", path: "/spec/image" }] });':
    /unlike \/spec\/imgae/,
  'manors.patch("web", { json: [{ op: "add", path: "/spec/size", value: "4" }] });':
    /not assignable to type 'number'/,
  'manors.patch("web", { json: [{ op: "add", path: "/spec/ports/-", value: { port: 1, prot: 2 } }] });':
    /'prot' does not exist/,
  'manors.patch("web", { json: [{ op: "add", path: "/spec/size" }] });': /'value' is missing/,
  'manors.patch("web", { merge: { spec: { szie: 1 } } });': /'szie' does not exist/,
  'manors.modify("web", (manor) => manor.spec);': /ManorSpec' is not assignable/,
  'manors.patch("web", { strategic: {} });': /'strategic' does not exist/,
  'clientset.farmV1().barns().patch("a", { merge: {} }, { subresource: "status" });':
    /is not assignable to type 'undefined'/,
  'manors.list({ fieldSelector: { "spec.size": "2" } });':
    /spec\.size.* does not exist in type 'FieldValues<"spec.image">'/,
  "deepCopyManor(web as Manor).metadata.uid.length;": /possibly 'undefined'/,
  'function f<T extends KindTypes & { verbs: "get" }>(client: ResourceClient<T>) { return [client.get("a"), client.list]; }':
    /'list' does not exist/,
  'async function f<T extends KindTypes>(client: ResourceClient<T>) { return client.get("a"); } (await f(manors)).spec.szie;':
    /'szie' does not exist/,
  "cached.spec.ports?.push({ port: 1 });": /'push' does not exist/,
};

const valid = [
  "const all: string[] = [web.metadata.uid, web.metadata.name, web.metadata.namespace, web.metadata.resourceVersion];",
  "const size: number = web.spec.size; const written: Manor = web;",
  "manors.update(cached); manors.updateStatus({ ...cached, status: { replicas: 1 } }); manors.apply(cached);",
  'manors.create({ metadata: { generateName: "a", labels: undefined }, spec: { image: "x", size: undefined } }, { signal: undefined });',
  "const mine: StoredManor = deepCopyManor(cached); mine.spec.size++; const many: StoredManor[] = [cached].map(deepCopyManor);",
  'const client: ManorClient = clientFor(transport, Manor, "prod"); const list: ManorList = await client.list();',
  'await clientFor(transport, Barn).get("a"); await clientset.group("farm.example.com/v1").barns().get("a");',
  'const kind: Kinds["farm.example.com/v1"]["Manor"] = web; const same: typeof Manor = scheme.get("farm.example.com/v1", "Manor");',
  'declare const name: string; scheme.get(name, name)?.plural; for (const one of scheme.all()) clientFor(transport, one, "a").get("b");',
  'manors.patch("web", { merge: { spec: { expose: null }, metadata: { labels: { a: null } } } }, { subresource: "status" });',
  'manors.patch("web", { json: [{ op: "add", path: "/metadata/labels/a~1b", value: "c" }, { op: "add", path: "/spec/ports/-", value: { port: 1 } }] });',
  'declare const i: number; declare const key: string; manors.patch("web", { json: [{ op: "replace", path: `/spec/ports/${i}/port`, value: 1 }, { op: "remove", path: `/metadata/labels/${key}` }] });',
  'declare const path: string; manors.patch("web", { json: [{ op: "add", path, value: 1 }, { op: "test", path: "/spec/expose", value: null }] });',
  'declare const steps: JsonPatchOperation[]; manors.patch("web", { json: steps }); manors.patch("web", { json: [...steps, { op: "remove", path: "/status" }] });',
  'manors.patch("web", { json: [{ op: "replace", path: "/spec/expose", value: "NodePort" }, { op: "move", from: "/spec/size", path: "/spec/quotaBytes" }] });',
  'manors.modify("web", async (manor) => ({ ...manor, spec: { image: "y" } })); manors.modify("web", (manor) => { manor.spec.size += 1; });',
  'manors.modify("web", (manor) => manor.spec.size++); manors.modify("web", async (manor) => (manor.spec.image = "y"));',
  'async function f<T extends KindTypes>(client: ResourceClient<T>): Promise<T["stored"][]> { return [await client.get("a"), ...(await client.list({ labelSelector: "a=b", fieldSelector: { "metadata.name": "a" } })).items]; } (await f(manors))[0]?.spec.size.toFixed(); await f(clientset.farmV1().barns());',
  'function f<T extends KindTypes>(client: ResourceClient<T>, part: ApplyConfiguration<T["object"]>, whole: T["object"]): Promise<T["stored"]>[] { return [client.apply(part), client.apply(whole), client.create(whole), client.apply({ metadata: { name: "a", labels: { a: "b" } } }, { force: true })]; } f(manors, { metadata: { name: "a" }, spec: { size: 1 } }, web);',
  'async function f<T extends KindTypes>(client: ResourceClient<T>) { const one = await client.update(await client.get("a")); await client.patch(one.metadata.name, { merge: { metadata: { labels: { a: null } } } }); await client.modify("a", (it) => { it.metadata.labels = {}; }); await client.delete("a"); return waitFor(client, "a", (it) => it.metadata.uid !== ""); } (await f(manors)).spec.size;',
  'function f<T extends KindTypes>(kind: KindDescriptor<T>, namespace: string): Promise<T["stored"]> { return clientFor(transport, kind, namespace).get("a"); } (await f(Manor, "a")).spec.size;',
  'async function f<T extends KindTypes>(kind: KindDescriptor<T>): Promise<T["stored"][]> { return (await clientFor(transport, kind).list()).items; } (await f(Manor))[0]?.spec.size;',
  "function f<T extends KindTypes>(client: AllNamespacesClient<T>) { return client.list(); } (await f(clientset.farmV1().manors())).items[0]?.spec.size; (await f(manors)).items[0]?.spec.size;",
  'const any: Pick<ResourceClient, "get" | "delete"> = manors; const everywhere: AllNamespacesClient = manors; interface Mine extends ManorClient { more: 1 }',
  "for await (const { object } of manors.watch()) object.spec.size.toFixed();",
  'for await (const event of manors.watch({ allowWatchBookmarks: true })) if (event.type !== "BOOKMARK") event.object.spec;',
  'manors.list({ labelSelector: { matchExpressions: [{ key: "a", operator: "Exists" }] }, fieldSelector: "spec.image!=a" });',
];

describe.each(["5.9", "7"] as const)("on TypeScript %s", (typescript) => {
  let errors: Record<string, string[]>;
  beforeAll(async () => {
    const { folder } = await generateInScratch({ inputs: [sampleCrds] });
    const snippets = [...Object.keys(mistakes), ...valid].map((code) => [code, code]);
    errors = await compileSnippets(folder, prelude, Object.fromEntries(snippets), { typescript });
  });

  test.each(Object.entries(mistakes))("refuses %s", (code, message) => {
    expect(errors[code]).toEqual([expect.stringMatching(message)]);
    expect(errors[code]?.[0]?.length).toBeLessThan(code.startsWith("clientFor(transport, Barn") ? 1400 : 600);
  });

  test.each(valid)("accepts %s", (code) => {
    expect(errors[code]).toEqual([]);
  });
});
