import type { Random } from "../../support/random.js";
import type { ApiRequest } from "../../../src/runtime/rest/transport.js";
import { someFields, type Subject, textMap } from "./subjects.js";

/** What one server has answered so far, for the requests that must quote it. */
export interface Memory {
  /** Every state in which each object has been seen, oldest first. */
  seen: Map<string, any[]>;
  continueToken?: string;
}

/** One random operation. It makes no more choices, so both servers get the same one. */
export type Step = (memory: Memory) => ApiRequest;

export interface Scene {
  subject: Subject;
  /** The collection's URL. */
  path: string;
  /** Starts each name, and is the value of the label `run`. */
  run: string;
}

const CONTENT_TYPES = {
  merge: "application/merge-patch+json",
  json: "application/json-patch+json",
  strategic: "application/strategic-merge-patch+json",
  apply: "application/apply-patch+yaml",
};

function manifest(random: Random, { subject, run }: Scene, name: string) {
  const metadata = someFields(
    random,
    {
      annotations: () => textMap(random),
      finalizers: () => random.some(["example.com/one", "example.com/two"]),
      ownerReferences: () =>
        random
          .some(subject.isCollected ? [] : ["u1", "u2"])
          .map((uid) => ({ apiVersion: "v1", kind: "Node", name: uid, uid, controller: random.chance(0.3) })),
    },
    0.2,
  );
  const labels = { run, ...textMap(random, ["a", "b"]), ...(random.chance(0.02) && { "bad key": "x" }) };
  const { apiVersion, kind } = subject;
  return { apiVersion, kind, metadata: { name, labels, ...metadata }, ...subject.body(random) } as Record<
    string,
    any
  >;
}

/** Turns some fields into nulls, and leaves others out. */
function thinned(random: Random, value: any, depth = 0): any {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const entries = Object.entries(value).filter(
    ([key]) => key !== "run" && random.chance(depth === 0 ? 0.8 : 0.6),
  );
  return Object.fromEntries(
    entries.map(([key, field]) => [
      key,
      depth > 0 && key !== "labels" && random.chance(0.15) ? null : thinned(random, field, depth + 1),
    ]),
  );
}

function pointers(value: any, pointer = ""): [string, unknown][] {
  const children = typeof value === "object" && value !== null ? Object.entries(value) : [];
  const escape = (key: string) => key.replaceAll("~", "~0").replaceAll("/", "~1");
  return children.flatMap(([key, child]) => {
    const path = `${pointer}/${escape(key)}`;
    return [[path, child] as [string, unknown], ...pointers(child, path)];
  });
}

function jsonPatch(random: Random, object: any) {
  const places = pointers(object).filter(
    ([path]) => !/^\/(?:apiVersion|kind|metadata(?:\/name|\/labels(?:\/run)?)?)$/.test(path),
  );
  return Array.from({ length: places.length > 0 ? 1 + random.below(2) : 0 }, () => {
    const [path, value] = random.pick(places);
    const op = random.pick([
      "add",
      "add",
      "add",
      "replace",
      "replace",
      "remove",
      "remove",
      "test",
      "copy",
      "move",
    ]);
    if (op === "remove") return { op, path };
    if (op === "copy" || op === "move") return { op, from: path, path: path.replace(/\/\d+$/, "/0") };
    return {
      op,
      path: random.chance(0.3) ? path.replace(/\/\d+$/, random.pick(["/-", "/-1"])) : path,
      value,
    };
  });
}

function withDirectives(random: Random, patch: any): any {
  for (const [, value] of pointers(patch)) {
    if (!Array.isArray(value) || typeof value[0]?.name !== "string" || value[0].uid || value[0].port)
      continue;
    if (random.chance(0.15)) value.push({ name: value.pop().name, $patch: "delete" });
    else if (random.chance(0.1)) value.push({ $patch: "replace" });
  }
  // To add and delete one member at once has no defined result.
  if (patch.metadata && random.chance(0.2) && patch.metadata.finalizers === undefined)
    patch.metadata["$deleteFromPrimitiveList/finalizers"] = ["example.com/one"];
  return patch;
}

export function randomStep(random: Random, scene: Scene): Step {
  const { subject, run } = scene;
  const name = `${run}-${random.pick(["a", "a", "a", "b", "c"])}`;
  const subresource =
    subject.subresources.length > 0 && random.chance(0.25) ? random.pick(subject.subresources) : "";
  const path = `${scene.path}/${name}${subresource && `/${subresource}`}`;
  const object =
    subresource === "scale"
      ? {
          apiVersion: "autoscaling/v1",
          kind: "Scale",
          metadata: { name },
          spec: { replicas: random.pick([0, 1, 2, 5, -1]) },
        }
      : manifest(random, scene, name);
  const query = {
    fieldManager: random.pick(["ann", "bob", "cy"]),
    dryRun: random.chance(0.08) ? "All" : undefined,
    fieldValidation: random.pick([undefined, "Strict", "Ignore"]),
  };
  const age = random.chance(0.85) ? 1 : 2 + random.below(3);
  const recall = ({ seen }: Memory) => seen.get(name)?.at(-age) ?? seen.get(name)?.[0];
  const patch = (type: keyof typeof CONTENT_TYPES, body: unknown, extra = {}): ApiRequest => ({
    method: "PATCH",
    path,
    query: { ...query, ...extra },
    headers: { "content-type": CONTENT_TYPES[type] },
    body,
  });
  const fixed =
    (request: ApiRequest): Step =>
    () =>
      request;
  const selectors = {
    labelSelector: [`run=${run}`, ...random.some(["a=x", "b", "!a", "b notin (y)"], 0.2)].join(),
    fieldSelector: random.chance(0.3)
      ? random.pick([...subject.fieldSelectors, `metadata.name!=${name}`])
      : undefined,
  };

  const makers: Record<string, () => Step> = {
    create: () => fixed({ method: "POST", path: scene.path, query, body: manifest(random, scene, name) }),
    get: () => fixed({ method: "GET", path }),
    replace() {
      const quoted = random.some(["resourceVersion", "uid"], 0.9);
      return (memory) => {
        const metadata = {
          ...object.metadata,
          ...Object.fromEntries(quoted.map((key) => [key, recall(memory)?.metadata[key]])),
        };
        return { method: "PUT", path, query, body: { ...object, metadata } };
      };
    },
    edit() {
      const part = random.pick(Object.keys(object).slice(2));
      const managedFields = random.chance(0.05) ? { managedFields: [{}] } : {};
      return (memory) => {
        const known = subresource === "scale" ? object : (recall(memory) ?? object);
        const edited = {
          ...known,
          [part]: typeof known[part] === "object" ? { ...known[part], ...object[part] } : object[part],
        };
        return {
          method: "PUT",
          path,
          query,
          body: { ...edited, metadata: { ...edited.metadata, ...managedFields } },
        };
      };
    },
    merge() {
      const { apiVersion: _apiVersion, kind: _kind, ...rest } = object;
      return fixed(patch("merge", thinned(random, rest)));
    },
    strategic() {
      const { apiVersion: _apiVersion, kind: _kind, ...rest } = structuredClone(object);
      return fixed(patch("strategic", withDirectives(random, thinned(random, rest))));
    },
    json: () => fixed(patch("json", jsonPatch(random, object))),
    release: () =>
      fixed({ ...patch("merge", { metadata: { finalizers: null } }), path: `${scene.path}/${name}` }),
    apply: () => fixed(patch("apply", object, { force: random.chance(0.5) })),
    applyPart() {
      const { apiVersion, kind, metadata, ...rest } = object;
      const kept = Object.fromEntries(random.some(Object.entries(rest), 0.4));
      return fixed(
        patch("apply", { apiVersion, kind, metadata: { name, labels: metadata.labels }, ...kept }),
      );
    },
    delete() {
      const options = someFields(
        random,
        {
          propagationPolicy: () =>
            random.pick(subject.isCollected ? ["Background"] : ["Background", "Foreground", "Orphan"]),
          dryRun: () => ["All"],
          gracePeriodSeconds: () => random.pick([0, 500]),
        },
        0.15,
      );
      const quoted = random.some(["resourceVersion", "uid"], 0.2);
      return (memory) => {
        const preconditions = Object.fromEntries(quoted.map((key) => [key, recall(memory)?.metadata[key]]));
        return { method: "DELETE", path: `${scene.path}/${name}`, body: { ...options, preconditions } };
      };
    },
    deleteCollection: () => fixed({ method: "DELETE", path: scene.path, query: selectors }),
    list() {
      const limit = random.pick([undefined, 1, 2]);
      // Other runs share a cluster-scoped collection, which would show in the paging.
      const paging = subject.clusterScoped ? selectors : { ...(random.chance(0.5) && selectors), limit };
      return ({ continueToken }) => ({
        method: "GET",
        path: scene.path,
        query: { ...paging, continue: continueToken },
      });
    },
  };
  const weights = {
    create: 4,
    get: 1,
    replace: 2,
    edit: 3,
    merge: 3,
    strategic: 2,
    json: 3,
    release: 1,
    apply: 8,
    applyPart: 2,
    delete: 2,
    deleteCollection: 0.3,
    list: 2,
  };
  const bag = Object.entries(weights).flatMap(([key, weight]) => Array<string>(weight * 10).fill(key));
  return makers[random.pick(bag)]!();
}
