import { probe } from "../../programs/probe.js";

const manors = { group: "farm.example.com", version: "v1", plural: "manors" };

await probe(
  () => import("@kubernetes/client-node"),
  ({ KubeConfig, CoreV1Api, CustomObjectsApi, makeInformer }, kubeconfig) => {
    const config = new KubeConfig();
    config.loadFromFile(kubeconfig);
    const api = config.makeApiClient(CustomObjectsApi);
    return {
      get: () => api.getNamespacedCustomObject({ ...manors, namespace: "default", name: "manor-00000" }),
      inform(kind, onEvent) {
        const plural = `${kind.toLowerCase()}s`;
        const informer =
          kind === "Pod"
            ? makeInformer(config, "/api/v1/pods", () =>
                config.makeApiClient(CoreV1Api).listPodForAllNamespaces(),
              )
            : makeInformer(config, `/apis/farm.example.com/v1/${plural}`, () =>
                api.listClusterCustomObject({ ...manors, plural }),
              );
        informer.on("add", onEvent);
        informer.on("update", onEvent);
        informer.on("error", (error) => {
          throw error;
        });
        return informer.start();
      },
    };
  },
);
