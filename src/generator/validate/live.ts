import type { Diagnostics, Problem } from "../common/diagnostics.js";
import type { Scope } from "../sources/model.js";
import { unpackLists } from "../sources/documents/lists.js";
import type { Document } from "../sources/documents/parse.js";
import { isUrl } from "../sources/documents/read.js";
import { groupOf, type Identity, identityOf, readManifests } from "./manifests.js";

interface LiveObject extends Identity {
  value: unknown;
}

/** Neither, for a manifest that would be a create. */
export interface Match {
  old?: LiveObject;
  problem?: Problem;
}

/** An input that is empty, or holds something else, would have every update judged as a create. */
export async function readOld(
  inputs: readonly string[],
  cwd: string,
  allowEmpty: boolean,
  diagnostics: Diagnostics,
): Promise<Document[]> {
  const objects: Document[][] = [];
  for (const input of new Set(inputs)) {
    const documents = await readManifests([input], cwd, diagnostics);
    // A List with no items counts: it is kubectl's answer when nothing exists yet.
    const isEmpty = documents.every((document) => identityOf(document).kind === undefined);
    if (isEmpty && !allowEmpty && !diagnostics.hasErrors)
      diagnostics.error({
        message: `${isUrl(input) ? "a URL of --old" : `--old ${input}`} holds no Kubernetes object, not even an empty List`,
        fix: "check the command that wrote it, or judge the manifests as new with --allow-empty-old",
      });
    objects.push(documents.flatMap(unpackLists));
  }
  return objects.flat();
}

/** The objects as they are now, which make a manifest an update. */
export class LiveObjects {
  readonly #byName = new Map<string, Map<string | undefined, LiveObject[]>>();
  readonly #namespace: string | undefined;

  /** `namespace` is that of the manifests that name none. */
  constructor(documents: readonly Document[], namespace: string | undefined) {
    this.#namespace = namespace;
    for (const document of documents) {
      const object = { ...identityOf(document), value: document.value };
      if (object.name === undefined) continue;
      const namesakes = this.#byName.get(keyOf(object)) ?? new Map<string | undefined, LiveObject[]>();
      namesakes.set(object.namespace, [...(namesakes.get(object.namespace) ?? []), object]);
      this.#byName.set(keyOf(object), namesakes);
    }
  }

  match(manifest: Identity, scope: Scope): Match {
    const namesakes = this.#byName.get(keyOf(manifest));
    if (namesakes === undefined) return {};
    const namespace = scope === "Cluster" ? undefined : (manifest.namespace ?? this.#namespace);
    if (scope === "Namespaced" && namespace === undefined && namesakes.size > 1) {
      const places = [...namesakes.keys()].slice(0, 5).map((each) => each ?? "none");
      return {
        problem: {
          message: `names no namespace, and --old has it in several (${places.join(", ")})`,
          fix: "choose one with --namespace",
        },
      };
    }
    const versions =
      namespace === undefined
        ? [...namesakes.values()][0]
        : (namesakes.get(namespace) ?? namesakes.get(undefined));
    if (versions === undefined) return {};
    const old = versions.findLast(({ apiVersion }) => apiVersion === manifest.apiVersion);
    if (old !== undefined) return { old };
    return {
      problem: {
        message: `is ${manifest.apiVersion}, but --old has it as ${versions[0]?.apiVersion}, which only the server can convert`,
        fix: "fetch it in the manifest's version: kubectl get <plural>.<version>.<group> -o yaml",
      },
    };
  }
}

function keyOf(identity: Identity): string {
  return JSON.stringify([groupOf(identity), identity.kind, identity.name]);
}
