// kubectl's ApplySet (KEP-3659). A label marks the members, and a parent Secret records where to look for them.
import { compareText, DNS_LABEL, fieldAt, isEqual } from "../../core/index.js";
import { dynamicResourceClient, type DynamicResourceClient } from "../dynamic/resource-client.js";
import type { StoredUnstructured, Unstructured } from "../dynamic/unstructured.js";
import { ignoreNotFound, isAlreadyExists, isConflict, isNotFound } from "../rest/errors.js";
import type { Transport } from "../rest/transport.js";
import { describeName, groupKindOf, nameOf, type ObjectName } from "./object-name.js";
import type { RunSettings } from "./options.js";

const ID = "applyset.kubernetes.io/id";
const PART_OF = "applyset.kubernetes.io/part-of";
const TOOLING = "applyset.kubernetes.io/tooling";
const KINDS = "applyset.kubernetes.io/contains-group-kinds";
const NAMESPACES = "applyset.kubernetes.io/additional-namespaces";
/** Who has applied members. Whoever else sets their label has only copied it. */
const MANAGERS = "kgen/field-managers";
/** A digest of the names that the latest run applies. Only that run may prune. */
const LATEST_RUN = "kgen/latest-run";

const OWN_TOOLING = "kgen/v1";
const KUBECTL_MANAGERS = ["kubectl", "kubectl-client-side-apply"];
const KUBECTL_PARENT_MANAGER = "kubectl-applyset";
const SECRETS = { group: "", version: "v1", resource: "secrets" };
const WRITE_ATTEMPTS = 20;

/** Where a set may have members, and who applied them. */
export interface Contents {
  readonly kinds: readonly string[];
  readonly namespaces: readonly string[];
  /** Percent-encoded, since a name may hold a comma. */
  readonly managers: readonly string[];
  /** kubectl has managed the set. In any other set, what it applies with the label is someone's copy of a member. */
  readonly includesKubectl: boolean;
}

/** An object with the set's label is a member, or got the label from a controller, or has it for an unknown reason. */
export type Membership = "member" | "none" | "doubtful";

type Parent = StoredUnstructured;

/** An ApplySet, as one run of `applyAll` sees it. */
export class ApplySet {
  readonly parentName: ObjectName;
  readonly #id: string;
  readonly #secrets: DynamicResourceClient;
  readonly #settings: RunSettings;
  /** What this run applies, and its digest. */
  #names: readonly ObjectName[] = [];
  #digest = "";

  static async named(name: string, transport: Transport, settings: RunSettings): Promise<ApplySet> {
    const id = `applyset-${await digestOf(`${name}.${settings.namespace}.Secret.`)}-v1`;
    return new ApplySet(name, id, transport, settings);
  }

  private constructor(name: string, id: string, transport: Transport, settings: RunSettings) {
    this.parentName = { apiVersion: "v1", kind: "Secret", namespace: settings.namespace, name };
    this.#id = id;
    this.#secrets = dynamicResourceClient(transport, SECRETS, settings.namespace);
    this.#settings = settings;
  }

  get label(): Record<string, string> {
    return { [PART_OF]: this.#id };
  }

  /** Why this manifest, or the object that it would change, cannot join the set. */
  objectionTo(name: ObjectName, object: Unstructured | undefined): string | undefined {
    const subject = describeName(name);
    const { [PART_OF]: set = this.#id, [ID]: child } = object?.metadata.labels ?? {};
    if (subject === describeName(this.parentName)) return `${subject} is the parent of this ApplySet`;
    if (child !== undefined) return `${subject} is the parent of another ApplySet`;
    if (set === this.#id) return undefined;
    return `${subject} belongs to another ApplySet, ${set}; to move it, remove its label ${PART_OF}`;
  }

  /** Controllers and people copy labels, so the label counts only if an applier of the set wrote it. */
  membershipOf(object: StoredUnstructured, { managers, includesKubectl }: Contents): Membership {
    const { labels, managedFields, ownerReferences } = object.metadata;
    if (labels?.[PART_OF] !== this.#id || describeName(nameOf(object)) === describeName(this.parentName))
      return "none";
    const writers = (managedFields ?? []).filter(({ fieldsV1 }) =>
      fieldAt(fieldsV1, ["f:metadata", "f:labels", `f:${PART_OF}`]),
    );
    const wasApplied = writers.some(
      ({ manager = "", operation }) =>
        (includesKubectl && KUBECTL_MANAGERS.includes(manager)) ||
        (operation === "Apply" && managers.includes(encodeURIComponent(manager))),
    );
    if (wasApplied) return "member";
    if (ownerReferences?.length || groupKindOf(object) === "Endpoints") return "none";
    return writers.length === 0 ? "member" : "doubtful";
  }

  /** Undefined if there is none yet. Throws if the Secret is something else, or another tool's. */
  async readParent(): Promise<Parent | undefined> {
    const parent = await this.#secrets
      .get(this.parentName.name, this.#settings.requestOptions)
      .catch(ignoreNotFound);
    if (parent === undefined) return undefined;
    const subject = describeName(this.parentName);
    const { labels, annotations: { [TOOLING]: tooling, [KINDS]: kinds } = {} } = parent.metadata;
    if (labels?.[ID] !== this.#id || tooling === undefined || kinds === undefined)
      throw new Error(
        `${subject} exists, and is not the parent of this ApplySet; give applySet another name`,
      );
    if (tooling.split("/")[0] === "kgen") return parent;
    throw new Error(
      `${subject} is the parent of an ApplySet that ${tooling} manages; ` +
        `to hand the set over, change its annotation ${TOOLING} to ${OWN_TOOLING}`,
    );
  }

  /** What the parent records, together with what this run applies. */
  contentsOf(parent: Parent | undefined): Contents {
    const union = (key: string, own: readonly string[]): string[] =>
      [...new Set([...(parent?.metadata.annotations?.[key]?.split(",") ?? []), ...own])]
        .map((item) => item.trim())
        .filter(Boolean)
        .sort(compareText);
    const { namespace: home, fieldManager } = this.#settings;
    const namespaces = this.#names.map(({ namespace = home }) => namespace);
    return {
      kinds: union(KINDS, this.#names.map(groupKindOf)),
      // A name that no namespace can have would make every later list fail.
      namespaces: union(NAMESPACES, [home, ...namespaces]).filter((name) => DNS_LABEL.test(name)),
      managers: union(MANAGERS, [encodeURIComponent(fieldManager)]),
      includesKubectl: (parent?.metadata.managedFields ?? []).some(
        ({ manager }) => manager === KUBECTL_PARENT_MANAGER,
      ),
    };
  }

  /** Records what is about to be applied, so that the next run finds it wherever this one stops. */
  async begin(names: readonly ObjectName[]): Promise<void> {
    this.#names = names;
    // A kind's scope is unknown until its CRD is applied, and must not change the digest.
    const { namespace: home } = this.#settings;
    const lines = names.map((name) => describeName({ ...name, namespace: name.namespace ?? home }));
    this.#digest = await digestOf([...new Set(lines)].sort(compareText).join("\n"));
    await this.#widen(() => this.#digest);
  }

  /**
   * A run of other manifests that began meanwhile may have narrowed the record, or be about to. This records the
   * objects again, and stops both runs from pruning.
   */
  async afterApplying(applied: readonly ObjectName[]): Promise<void> {
    this.#names = applied;
    await this.#widen((parent) => (this.isLatestRun(parent) ? this.#digest : ""));
  }

  isLatestRun(parent: Parent | undefined): boolean {
    return parent?.metadata.annotations?.[LATEST_RUN] === this.#digest;
  }

  /** Forgets all but what this run applied or kept. `parent` is the state by which it pruned. */
  async narrow(parent: Parent, kept: readonly ObjectName[]): Promise<void> {
    this.#names = [...this.#names, ...kept];
    const { managers } = this.contentsOf(kept.length > 0 ? parent : undefined);
    try {
      await this.#write(parent, { ...this.contentsOf(undefined), managers }, this.#digest);
    } catch (error) {
      // Another run may need the wider record, which does no harm. Or the parent went with its namespace.
      if (!isConflict(error) && !isNotFound(error)) throw error;
    }
  }

  async #widen(latestRun: (parent: Parent | undefined) => string): Promise<void> {
    if (this.#settings.isDryRun) return;
    for (let attempt = 1; ; attempt++) {
      const parent = await this.readParent();
      if (parent === undefined && this.#names.length === 0) return;
      try {
        return await this.#write(parent, this.contentsOf(parent), latestRun(parent));
      } catch (error) {
        if (!(isConflict(error) || isAlreadyExists(error)) || attempt === WRITE_ATTEMPTS) throw error;
      }
    }
  }

  /** Fails if the Secret is no longer in the state given, and touches only the set's own metadata. */
  async #write(parent: Parent | undefined, contents: Contents, latestRun: string): Promise<void> {
    const { name, namespace } = this.parentName;
    const annotations = {
      [TOOLING]: OWN_TOOLING,
      [KINDS]: contents.kinds.join(),
      [NAMESPACES]: contents.namespaces.filter((other) => other !== namespace).join(),
      [MANAGERS]: contents.managers.join(),
      [LATEST_RUN]: latestRun,
    };
    const options = { ...this.#settings.requestOptions, fieldManager: "kgen-applyset" };
    if (parent === undefined) {
      const metadata = { name, labels: { [ID]: this.#id }, annotations };
      await this.#secrets.create({ apiVersion: "v1", kind: "Secret", metadata }, options);
      return;
    }
    const { resourceVersion, annotations: old } = parent.metadata;
    if (isEqual(old, { ...old, ...annotations })) return;
    await this.#secrets.patch(name, { merge: { metadata: { resourceVersion, annotations } } }, options);
  }
}

/** SHA-256, in base64url. */
async function digestOf(text: string): Promise<string> {
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));
  return btoa(String.fromCharCode(...hash))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}
