import { cpuMs, probe } from "./probe.js";

const LOOKUPS = 200_000;

/**
 * The least CPU time of five passes, over a hundred evenly spread objects: few enough to stay in the
 * processor's cache, so that only the work of the lookup can grow.
 */
function nanosecondsPer(lookUp, objects) {
  const passes = Array.from({ length: 5 }, () => {
    const started = cpuMs();
    for (let n = 0; n < LOOKUPS; n++) {
      if (!lookUp(objects[n % objects.length].metadata)) throw new Error("a lookup found nothing");
    }
    return ((cpuMs() - started) * 1e6) / LOOKUPS;
  });
  return Math.min(...passes);
}

/** What an informer reads of a generated descriptor. */
function descriptorOf(kind) {
  const [group, apiVersion] = kind === "Pod" ? ["", "v1"] : ["farm.example.com", "farm.example.com/v1"];
  return { apiVersion, kind, group, version: "v1", plural: `${kind.toLowerCase()}s`, scope: "Namespaced" };
}

await probe(
  async () => ({ ...(await import("kgen/runtime")), ...(await import(process.env.GENERATED_CLIENT)) }),
  async ({ connect, Clientset, InformerFactory }, kubeconfig) => {
    const clientset = new Clientset(await connect({ kubeconfig, env: {} }));
    const manors = clientset.farmV1().manors("default");
    let informer;
    return {
      get: () => manors.get("manor-00000"),
      inform(kind, onEvent) {
        informer = new InformerFactory(clientset).informerFor(descriptorOf(kind));
        informer.addEventHandler({ onAdd: onEvent, onUpdate: onEvent });
        return informer.start();
      },
      informShard(kind, shard, onAdd) {
        informer = new InformerFactory(clientset, { shard }).informerFor(descriptorOf(kind));
        return Promise.all([informer.addEventHandler({ onAdd }).whenSynced(), informer.start()]);
      },
      timeLookups() {
        const lister = informer.lister();
        const objects = lister.list().filter((_, n, all) => n % (all.length / 100) === 0);
        const byOwner = ({ ownerReferences }) => lister.byIndex("owner", ownerReferences[0].uid).length === 4;
        return {
          keyLookupNs: nanosecondsPer(({ namespace, name }) => lister.get(namespace, name), objects),
          indexLookupNs: nanosecondsPer(byOwner, objects),
        };
      },
    };
  },
);
