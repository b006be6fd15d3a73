import { join } from "node:path";
import { inspect } from "node:util";
import * as kgen from "kgen/runtime";
import { type ApiRequest, type ApplyAllOptions, DynamicClient, type Transport } from "kgen/runtime";
import { FakeServer } from "kgen/testing";
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually, failureOf } from "../rest/mocks.js";
import { createNamespace, describeWithCluster } from "../support/cluster.js";
import { scratch, writeFiles } from "../support/generate.js";
import { kubectl } from "../support/operator.js";
import { CONFIG_MAPS, configMap, crd, hooked, manifest, PASSWORD, secret, SECRETS } from "./support.js";

const PART_OF = "applyset.kubernetes.io/part-of";
const KINDS = "applyset.kubernetes.io/contains-group-kinds";
const NAMESPACES = "applyset.kubernetes.io/additional-namespaces";
const TOOLING = "applyset.kubernetes.io/tooling";

const account = (name: string, metadata = {}) => manifest("v1", "ServiceAccount", name, {}, metadata);
const namespaceNamed = (name: string) => manifest("v1", "Namespace", name);
const namesOf = (objects: readonly kgen.ObjectName[]) => objects.map(({ kind, name }) => `${kind}/${name}`);

let transport: Transport;
let dynamic: DynamicClient;
let namespace: string;

function useFreshNamespace(server: { transport: Transport }) {
  beforeEach(async () => {
    transport = server.transport;
    dynamic = new DynamicClient(transport);
    namespace = await createNamespace(transport);
  });
}

const install = (manifests: object[], options: ApplyAllOptions = {}, client = dynamic) =>
  client.applyAll(manifests, { namespace, applySet: "farm", prune: true, ...options });
const keptBy = async (manifests: object[], options: ApplyAllOptions = {}) =>
  (await install(manifests, options)).kept.map(({ name, reason }) => `${name}: ${reason}`).join("\n");
const configMaps = () => dynamic.resource(CONFIG_MAPS, namespace);
const parent = () => dynamic.resource(SECRETS, namespace).get("farm");
const recorded = async (key = KINDS) => (await parent()).metadata.annotations![key];

/** Those of the objects that exist, and are not being deleted. */
async function living(...objects: ReturnType<typeof manifest>[]) {
  const names = [];
  for (const object of objects) {
    const { name, namespace: own = namespace } = object.metadata as kgen.StoredMeta;
    const client = dynamic.resource(await dynamic.mapper.resourceFor(object), own);
    const found = await client
      .get(name)
      .catch((error) => (kgen.isNotFound(error) ? undefined : Promise.reject(error)));
    if (found && !found.metadata.deletionTimestamp) names.push(name);
  }
  return names;
}

/** A client that does the work just before its first request with this verb. */
function before(verb: string, resource: string, work: () => Promise<unknown>) {
  let done: unknown;
  return hooked(
    transport,
    ({ operation }) => operation?.verb === verb && operation.resource === resource && (done ??= work()),
  );
}

async function refusedUnwritten(manifests: object[], options: ApplyAllOptions = {}) {
  const methods = new Set<string>(["GET"]);
  const error = await failureOf(
    install(
      manifests,
      options,
      hooked(transport, ({ method }) => methods.add(method)),
    ),
  );
  expect([...methods]).toEqual(["GET"]);
  return error.message;
}

function behavesAsAnApplySet() {
  test("prunes what left the manifests, in any kind and namespace, and then narrows the record", async () => {
    const other = await createNamespace(transport);
    const role = manifest("rbac.authorization.k8s.io/v1", "ClusterRole", namespace);
    const old = [secret("old"), configMap("far", { namespace: other }), role];
    await configMaps().create(configMap("stranger"));
    await install([configMap("neighbour")], { applySet: "barn" });
    await install([configMap("kept"), ...old]);
    expect([await recorded(), await recorded(NAMESPACES)]).toEqual([
      "ClusterRole.rbac.authorization.k8s.io,ConfigMap,Secret",
      other,
    ]);

    const events: kgen.ApplyProgress[] = [];
    const manifests = [configMap("kept")];
    const result = await install(manifests, { wait: true, onProgress: (event) => events.push(event) });
    expect(result).toStrictEqual([await configMaps().get("kept")]);
    expect(manifests).toEqual([configMap("kept")]);
    expect(namesOf(result.pruned)).toEqual([`ClusterRole/${namespace}`, "ConfigMap/far", "Secret/old"]);
    expect(events.map(({ type }) => type)).toEqual(["applied", "ready", "pruned", "pruned", "pruned"]);
    expect(inspect([events, result.pruned], { depth: Infinity }) + JSON.stringify(events)).not.toMatch(
      PASSWORD,
    );
    expect(await living(...old, ...["kept", "stranger", "neighbour"].map((name) => configMap(name)))).toEqual(
      ["kept", "stranger", "neighbour"],
    );
    const settled = await parent();
    expect(settled.metadata.annotations).toMatchObject({ [KINDS]: "ConfigMap", [NAMESPACES]: "" });
    await install(manifests);
    expect(await parent()).toEqual(settled);
  });

  test("spares the parent, and whatever only copied the label", async () => {
    const [owner] = await install([configMap("owner"), secret("old")]);
    const { labels, uid } = owner!.metadata;
    const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "owner", uid }];
    await configMaps().apply(configMap("child", { labels, ownerReferences }));
    await configMaps().apply(configMap("applied-copy", { labels }), { fieldManager: "operator" });
    await configMaps().create(configMap("created-copy", { labels }));
    await dynamic.resource(SECRETS, namespace).apply({ metadata: { name: "farm", labels } });
    await configMaps().create(configMap("backup", { labels }), { fieldManager: "kubectl-client-side-apply" });
    const { pruned, kept } = await install([configMap("owner")]);
    expect(namesOf(pruned)).toEqual(["Secret/old"]);
    expect(namesOf(kept)).toEqual(["ConfigMap/applied-copy", "ConfigMap/backup", "ConfigMap/created-copy"]);
    expect(kept[0]!.reason).toContain("may be a copy");
  });

  test("prunes members with an owner outside the set, of an earlier field manager, or without managedFields", async () => {
    const { uid } = (await configMaps().create(configMap("boss"))).metadata;
    const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "boss", uid }];
    await install([configMap("owned", { ownerReferences }), configMap("reset")], {
      fieldManager: "old, name",
    });
    await configMaps().patch("reset", { merge: { metadata: { managedFields: [{}] } } });
    expect(namesOf((await install([account("new")])).pruned)).toEqual(["ConfigMap/owned", "ConfigMap/reset"]);
  });

  test("keeps an object that moved to another version or API group", async () => {
    await dynamic.applyAll([crd("Newt", ["v1", "v2"])]);
    const about = { kind: "Pod", name: "web", namespace };
    const event = {
      eventTime: "2020-01-01T00:00:00.000000Z",
      type: "Normal",
      action: "Test",
      reason: "Tested",
      reportingInstance: "test",
    };
    await install([
      manifest("v1", "Event", "news", { ...event, involvedObject: about, reportingComponent: "test" }),
      manifest("zoo.example.com/v2", "Newt", "web"),
    ]);
    const moved = [
      manifest("events.k8s.io/v1", "Event", "news", {
        ...event,
        regarding: about,
        reportingController: "test",
      }),
      manifest("zoo.example.com/v1", "Newt", "web"),
    ];
    expect((await install(moved)).pruned).toEqual([]);
    expect(await living(...moved)).toEqual(["news", "web"]);
  });

  test("prunes nothing after a failed apply or wait, or without prune, and forgets no kind", async () => {
    await install([secret("old")]);
    expect(await failureOf(install([configMap("new"), configMap("Bad_Name")]))).toSatisfy(kgen.isApplyError);
    const stuck = manifest("v1", "PersistentVolumeClaim", "disk", {
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    });
    expect(await failureOf(install([stuck], { wait: { timeoutMs: 50 } }))).toSatisfy(kgen.isNotReady);
    await install([account("partial")], { prune: false });
    expect(await recorded()).toBe("ConfigMap,PersistentVolumeClaim,Secret,ServiceAccount");
    expect((await install([configMap("new")])).pruned.map(({ name }) => name)).toEqual([
      "disk",
      "old",
      "partial",
    ]);
  });

  test("a manifest of an unknown kind, or in an impossible namespace, does not hinder later runs", async () => {
    const odd = manifest("no.example.com/v1", "Typo", "a", {}, { namespace: "a/b" });
    expect(await failureOf(install([configMap("old"), odd]))).toSatisfy(kgen.isApplyError);
    expect(namesOf((await install([configMap("new")])).pruned)).toEqual(["ConfigMap/old"]);
    expect(await recorded()).toBe("ConfigMap");
  });

  test("prunes a namespace or a CRD only if asked, and remembers them until then", async () => {
    const [area, definition] = [namespaceNamed(`${namespace}-area`), crd("Otter")];
    await install([area, definition, configMap("old")], { fieldManager: "earlier" });
    for (const dryRun of [true, false]) {
      const { pruned, kept } = await install([account("new")], { dryRun });
      expect(namesOf(pruned)).toEqual(["ConfigMap/old"]);
      expect(kept).toMatchObject([
        { name: definition.metadata.name, reason: expect.stringContaining("prune: { crds: true }") },
        { name: area.metadata.name, reason: expect.stringContaining("prune: { namespaces: true }") },
      ]);
    }
    expect(await recorded()).toBe("CustomResourceDefinition.apiextensions.k8s.io,Namespace,ServiceAccount");

    const inside = [
      configMap("in", { namespace: area.metadata.name }),
      manifest("zoo.example.com/v1", "Otter", "ott"),
    ];
    const all = { prune: { namespaces: true, crds: true } };
    expect(await keptBy(inside, all)).toMatch(/would go with it\n.*would go with it/);
    expect(await living(area, definition)).toHaveLength(2);

    expect(await keptBy([account("new")], { prune: { namespaces: true } })).toContain("crds: true");
    expect(await living(area, definition)).toEqual([definition.metadata.name]);
    await install([account("new")], { prune: { crds: true } });
    expect(await living(definition)).toEqual([]);
    expect(await recorded()).toBe("ServiceAccount");
  });

  test("makes the parent's namespace first, and deletes it only with the whole set", async () => {
    namespace += "-home";
    const home = namespaceNamed(namespace);
    const events: string[] = [];
    await install([configMap("a"), home], { onProgress: ({ kind }) => events.push(kind) });
    expect(events).toEqual(["Namespace", "ConfigMap"]);
    const elsewhere = configMap(namespace, { namespace: "default" });
    expect(await keptBy([elsewhere], { prune: { namespaces: true } })).toContain("holds the parent");
    const { pruned } = await install([], { prune: { allowEmpty: true, namespaces: true } });
    expect(namesOf(pruned)).toEqual([`ConfigMap/${namespace}`, `Namespace/${namespace}`]);
  });

  test("deletes only the object that it listed, and only while that is a member", async () => {
    const old = ["changed", "released", "replaced", "vanished"].map((name) => configMap(name));
    const [first] = await install(old);
    const meddled = before("delete", "configmaps", async () => {
      await configMaps().patch("changed", { merge: { data: { a: "b" } } });
      await configMaps().patch("released", { merge: { metadata: { labels: null } } });
      await configMaps().delete("vanished");
      await configMaps().delete("replaced");
      await configMaps().apply(configMap("replaced", { labels: first!.metadata.labels }));
    });
    expect(namesOf((await install([account("new")], {}, meddled)).pruned)).toEqual(["ConfigMap/changed"]);
    expect(await living(...old)).toEqual(["released", "replaced"]);
  });

  test("a dry run lists what would go, and stores nothing", async () => {
    expect((await install([configMap("a")], { dryRun: true })).pruned).toEqual([]);
    expect(await failureOf(parent())).toSatisfy(kgen.isNotFound);
    await install([configMap("kept"), secret("old")]);
    const unchanged = await parent();
    const { pruned } = await install([configMap("kept"), account("new")], { dryRun: true, wait: true });
    expect(pruned).toEqual([{ apiVersion: "v1", kind: "Secret", namespace, name: "old" }]);
    expect(await living(secret("old"), account("new"))).toEqual(["old"]);
    expect(await parent()).toEqual(unchanged);
  });

  test("a dry run passes what needs a namespace, a CRD or a version that it did not store", async () => {
    const options = { dryRun: true };
    const fresh = `${namespace}-fresh`;
    const first = await install([namespaceNamed(fresh), configMap("a")], { ...options, namespace: fresh });
    expect(first[1]!.metadata).toMatchObject({ name: "a", namespace: fresh });

    const yak = (version: string, name = "bob") => manifest(`zoo.example.com/${version}`, "Yak", name);
    expect(await install([crd("Yak"), yak("v1"), yak("v1", "sue")], options)).toHaveLength(3);
    await install([crd("Yak"), yak("v1"), configMap("old")]);
    const { pruned } = await install([crd("Yak", ["v1", "v2"]), yak("v2")], options);
    expect(namesOf(pruned)).toEqual(["ConfigMap/old"]);

    const unfit = [
      yak("v3"),
      configMap("lost", { namespace: "nowhere" }),
      { ...yak("v1"), metadata: { name: "B_" } },
    ];
    const error = await failureOf(install([crd("Yak"), namespaceNamed(fresh), ...unfit], options));
    expect(error.message).toContain("3 of 5 manifests failed");
  });

  test("refuses what belongs to another set, before it writes anything", async () => {
    const [theirs] = await install([configMap("theirs")], { applySet: "barn" });
    const { labels } = theirs!.metadata;
    const message = await refusedUnwritten(
      [
        account("mine"),
        configMap("theirs"),
        configMap("labelled", { labels }),
        secret("barn"),
        secret("farm"),
      ],
      { force: true },
    );
    expect(message.split("\n")).toEqual([
      "nothing was applied:",
      expect.stringMatching(`"theirs".*belongs to another ApplySet, ${labels![PART_OF]}`),
      expect.stringMatching(/"labelled".*belongs to another ApplySet/),
      expect.stringMatching(/"barn".*parent of another ApplySet/),
      expect.stringMatching(/"farm".*parent of this ApplySet/),
    ]);
  });

  test("refuses a Secret that is no parent, even one that appears at the last moment", async () => {
    let stored: unknown;
    const late = before("create", "secrets", async () => {
      stored = await dynamic.resource(SECRETS, namespace).create(secret("farm"));
    });
    await expect(install([configMap("a")], {}, late)).rejects.toThrow("is not the parent of this ApplySet");
    expect(await refusedUnwritten([configMap("a")])).toContain("give applySet another name");
    expect(await parent()).toEqual(stored);
  });

  test("forgets a kind that is no longer served", async () => {
    const [definition] = await dynamic.applyAll([crd("Dodo")]);
    await install([manifest("zoo.example.com/v1", "Dodo", "last")]);
    await dynamic.resource(await dynamic.mapper.resourceFor(definition!)).delete(definition!.metadata.name);
    await eventually(async () => (await dynamic.mapper.resources()).some(({ kind }) => kind === "Dodo")).toBe(
      false,
    );
    await install([configMap("new")]);
    expect(await recorded()).toBe("ConfigMap");
  });

  test("runs of the same manifests may overlap", async () => {
    const runs = (manifests: object[]) => Promise.all([1, 2, 3].map(() => install(manifests)));
    await runs([secret("old")]);
    await runs([configMap("new")]);
    expect(await living(secret("old"), configMap("new"))).toEqual(["new"]);
  });

  test("does not narrow away what another run has just recorded", async () => {
    await install([secret("old")]);
    await install(
      [configMap("a")],
      {},
      before("delete", "secrets", () => install([account("b")], { prune: false })),
    );
    expect(await recorded()).toContain("ServiceAccount");
  });
}

describe("an ApplySet on the fake", () => {
  const server = new FakeServer();
  afterAll(() => server.close());
  useFreshNamespace(server);
  behavesAsAnApplySet();

  test("prunes for an empty list only if asked", async () => {
    await install([configMap("only")]);
    for (const empty of [[], [null as never, { apiVersion: "v1", kind: "List", items: [] }]])
      expect(await refusedUnwritten(empty)).toContain("prune: { allowEmpty: true }");
    expect(namesOf((await install([], { prune: { allowEmpty: true } })).pruned)).toEqual(["ConfigMap/only"]);
    expect(await recorded()).toBe("");
  });

  test("does not apply an object whose set it cannot read", async () => {
    const blind = hooked(transport, ({ operation }) => {
      if (operation?.verb === "get" && operation.name === "hidden")
        throw new kgen.ApiError({ code: 403 } as kgen.Status);
    });
    expect(await failureOf(install([configMap("hidden"), configMap("seen")], {}, blind))).toSatisfy(
      kgen.isApplyError,
    );
    expect(await living(configMap("hidden"), configMap("seen"))).toEqual(["seen"]);
  });

  test.each([
    [{ applySet: undefined }, "prune needs applySet"],
    [{ applySet: "" }, "applySet must be a name"],
    [{ prune: "false" }, "prune: the options must be a plain object"],
    [{ prune: { namespace: true } }, 'no option "namespace"'],
    [{ prune: { crds: "false" } }, "prune.crds must be true or false"],
    [{ wait: { timeout: 5 } }, 'no option "timeout"'],
    [{ wait: { timeoutMs: NaN } }, "wait.timeoutMs must be"],
  ])("refuses the options %j", async (options, message) => {
    expect(await refusedUnwritten([configMap("a")], options as ApplyAllOptions)).toContain(message);
  });

  test("a run that is cut at any request is completed by the next, even one of other manifests", async () => {
    const far = await createNamespace(transport);
    let wasCut = true;
    let cuts = 0;
    for (; wasCut; cuts++) {
      const applySet = `cut-${cuts}`;
      const [old, added] = [secret(`old-${cuts}`), account(`added-${cuts}`, { namespace: far })];
      const kept = configMap(`kept-${cuts}`);
      await install([kept, old], { applySet });
      let left = cuts;
      wasCut = false;
      const failing = hooked(transport, () => {
        if ((wasCut ||= left-- === 0)) throw new kgen.NetworkError("cut", { code: "ECONNRESET" });
      });
      const failed = await install([kept, added], { applySet }, failing).then(
        () => false,
        () => true,
      );
      expect(failed).toBe(wasCut);
      await install([kept], { applySet });
      expect(await living(kept, old, added)).toEqual([kept.metadata.name]);
    }
    expect(cuts).toBeGreaterThan(15);
  });

  test("keeps a kind on record while it cannot be listed, or its discovery fails", async () => {
    const lease = manifest("coordination.k8s.io/v1", "Lease", "old");
    await install([lease, secret("old")]);
    const forbidden = hooked(transport, ({ operation }) => {
      if (operation?.verb === "list" && operation.resource === "leases")
        throw new kgen.ApiError({ code: 403 } as kgen.Status);
    });
    const error = (await failureOf(install([configMap("new")], {}, forbidden))) as kgen.PruneError;
    expect([kgen.isForbidden(error.cause), namesOf(error.pruned)]).toEqual([true, ["Secret/old"]]);

    const undiscovered = hooked(transport, (request: ApiRequest) => {
      if (request.path === "/apis") Object.assign(request, { headers: { accept: "application/json" } });
      if (request.path === "/apis/coordination.k8s.io/v1")
        throw new kgen.ApiError({ code: 503 } as kgen.Status);
    });
    await expect(install([configMap("new")], {}, undiscovered)).rejects.toThrow(
      "coordination.k8s.io/v1 did not answer",
    );
    expect(namesOf((await install([configMap("new")])).pruned)).toEqual(["Lease/old"]);
  });

  test("keeps the owner of an object that is among the manifests", async () => {
    const [owner] = await install([configMap("owner")]);
    const ownerReferences = [
      { apiVersion: "v1", kind: "ConfigMap", name: "owner", uid: owner!.metadata.uid },
    ];
    expect(await keptBy([account("child", { ownerReferences })])).toContain("would go with it");
    expect(await living(configMap("owner"))).toEqual(["owner"]);
  });

  test.each([
    ["apply", "serviceaccounts"],
    ["list", "configmaps"],
  ])("a run that is overtaken before it can %s prunes nothing of the newer one", async (verb, resource) => {
    await install([configMap("old")]);
    const overtaken = before(verb, resource, () => install([configMap("newer")]));
    await expect(install([account("older")], {}, overtaken)).rejects.toThrow("a run with other manifests");
    expect(await living(configMap("newer"))).toEqual(["newer"]);
    await install([secret("last")]);
    expect(await living(configMap("old"), configMap("newer"), account("older"))).toEqual([]);
  });
});

const controllers = ["endpoints-controller", "endpointslice-controller"];

describeWithCluster("an ApplySet on a real server", { controllerManager: controllers }, (cluster) => {
  useFreshNamespace(cluster);
  behavesAsAnApplySet();

  test("spares the Endpoints and EndpointSlices that inherit a Service's label", async () => {
    const service = manifest("v1", "Service", "web", {
      spec: { selector: { app: "web" }, ports: [{ port: 80 }] },
    });
    const slice = manifest("discovery.k8s.io/v1", "EndpointSlice", "own", {
      addressType: "IPv4",
      endpoints: [],
    });
    const own = [manifest("v1", "Endpoints", "own"), slice];
    await install([service, ...own]);
    for (const object of own) {
      const client = dynamic.resource(await dynamic.mapper.resourceFor(object), namespace);
      await eventually(async () => (await client.list({ labelSelector: PART_OF })).items).toHaveLength(2);
    }
    expect(namesOf((await install([service])).pruned)).toEqual(["EndpointSlice/own", "Endpoints/own"]);
  });

  test("hands a set to kubectl and back, but only on purpose", async () => {
    const folder = scratch();
    const byKubectl = (...items: object[]) => {
      writeFiles(folder, { "all.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }) });
      return kubectl(
        cluster,
        "apply",
        "-n",
        namespace,
        "--prune",
        "--applyset=farm",
        "-f",
        join(folder, "all.json"),
      );
    };
    const handTo = (tooling: string) =>
      kubectl(cluster, "annotate", "-n", namespace, "--overwrite", "secret/farm", `${TOOLING}=${tooling}`);
    vi.stubEnv("KUBECTL_APPLYSET", "true");
    onTestFinished(() => void vi.unstubAllEnvs());

    await byKubectl(configMap("kept"), account("theirs"));
    expect(await refusedUnwritten([configMap("kept")])).toMatch(/kubectl\/v.* manages.*kgen\/v1/);
    await handTo("kgen/v1");
    const ours = manifest(
      "coordination.k8s.io/v1",
      "Lease",
      "ours",
      {},
      { namespace: await createNamespace(transport) },
    );
    expect(namesOf((await install([configMap("kept"), ours])).pruned)).toEqual(["ServiceAccount/theirs"]);

    await expect(byKubectl(configMap("kept"))).rejects.toThrow('managed by tooling "kgen"');
    await handTo("kubectl/v1");
    await byKubectl(configMap("kept"));
    expect(await living(configMap("kept"), ours)).toEqual(["kept"]);
  });
});
