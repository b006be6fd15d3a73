import { objectsAt } from "../../../schema/index.js";
import { type Call, getStored } from "../call.js";
import { failure } from "../status.js";
import { keyOf } from "../storage.js";
import type { ContainerAddress } from "./kubelet.js";

/** The container that a request means, or the server's refusal. */
export function containerOf(call: Call): ContainerAddress {
  const { namespace = "", name, query } = call;
  const pod = getStored(call);
  const namesIn = (key: string): string[] =>
    objectsAt(pod, "spec", key).map((each) => each["name"] as string);
  const all = ["initContainers", "containers", "ephemeralContainers"].flatMap(namesIn);
  const [first, second] = namesIn("containers");
  const container = query["container"] || (second === undefined ? first : undefined);
  if (container === undefined)
    throw failure(
      400,
      `a container name must be specified for pod ${name}, choose one of: [${all.join(" ")}]`,
    );
  if (!all.includes(container)) throw failure(400, `container ${container} is not valid for pod ${name}`);
  return { namespace, name, container };
}

/** Calls back when the call's pod is removed. Returns a function that stops waiting. */
export function onPodGone({ storage, resource, namespace, name }: Call, callback: () => void): () => void {
  return storage.subscribe(({ collection, key, after }) => {
    if (after === undefined && collection === resource.collection && key === keyOf({ namespace, name }))
      callback();
  });
}
