import { SchemaEntries } from "../emit/schemas-table.js";
import { Diagnostics, type Problem } from "../common/diagnostics.js";
import type { Kind, Model } from "../sources/model.js";
import { closest, editDistance } from "../common/suggest.js";
import { apiVersionOf, type KindDescriptor, parseApiVersion } from "../../core/index.js";
import {
  builtinKinds,
  builtinPackageOf,
  engine,
  type KindSchema,
  type KubernetesVersion,
  SchemaTable,
  servedPackages,
} from "../../schema/index.js";
import { howToChoose, readBuiltin } from "../sources/builtin/index.js";
import { asOnTheWire } from "../sources/builtin/on-the-wire.js";
import { resolveModel } from "../sources/resolved-model.js";

export interface KnownKind {
  schema: KindSchema;
}

/** Why there is no schema. `refused` if the server would refuse the object, whatever else it has installed. */
export interface UnknownKind extends Problem {
  refused: boolean;
}

interface Definition {
  kind: Kind;
  types: Model["types"];
}

/** Finds the schema of a kind, and builds only those that are asked for. */
export class Catalog {
  /** `<group> <Kind>` → its versions. */
  readonly #definitions = new Map<string, Definition[]>();
  readonly #found = new Map<string, KnownKind | UnknownKind>();
  readonly #kubernetes: KubernetesVersion;
  readonly #unreadGroups: Set<string>;

  /** The first model that has a kind defines all of its versions. Built-in kinds come last. */
  constructor(models: readonly Model[], kubernetes: KubernetesVersion) {
    this.#kubernetes = kubernetes;
    this.#unreadGroups = new Set(servedPackages(kubernetes).map(({ group }) => group));
    for (const model of models) this.#add(model);
  }

  find(apiVersion: string, group: string, kind: string): KnownKind | UnknownKind {
    const key = `${apiVersion} ${kind}`;
    if (!this.#found.has(key)) this.#found.set(key, this.#lookUp(apiVersion, group, kind));
    return this.#found.get(key)!;
  }

  #lookUp(apiVersion: string, group: string, name: string): KnownKind | UnknownKind {
    this.#addBuiltin(group);
    const versions = this.#definitions.get(`${group} ${name}`) ?? [];
    const served = versions.filter(({ kind }) => kind.served);
    const exact = served.find(({ kind }) => apiVersionOf(kind) === apiVersion);
    if (exact !== undefined) return { schema: schemaOf(exact, this.#kubernetes) };
    const source = builtinPackageOf(parseApiVersion(apiVersion));
    const release = source?.servedIn.find((each) =>
      builtinKinds(source, each).some(({ kind }) => kind === name),
    );
    if (versions.length > 0 || release !== undefined) {
      const isBuiltin = versions.length === 0 || versions[0]!.kind.builtin === true;
      const others = served.map(({ kind }) => apiVersionOf(kind)).join(" or ");
      const fixes = [others && `use ${others}`, release && howToChoose(release)].filter(Boolean);
      return {
        // Another release of Kubernetes may serve it.
        refused: !isBuiltin,
        message: `${isBuiltin ? `Kubernetes ${this.#kubernetes}` : "its definition"} does not serve ${name} as ${apiVersion}`,
        fix: fixes.join("; or ") || undefined,
      };
    }
    const guess = this.#guess(group, name);
    return {
      refused: false,
      message: `there is no schema for ${name} in ${apiVersion}`,
      fix: guess ?? "pass its CRD with --schemas, or let such kinds through with --ignore-missing-schemas",
    };
  }

  #guess(group: string, name: string): string | undefined {
    for (const each of this.#unreadGroups) this.#addBuiltin(each);
    const kinds = [...this.#definitions.values()].flat().map(({ kind }) => kind);
    // Projects reuse names such as Service, so only a group without dots, or a near one, is taken for a slip.
    const moved = kinds.find(
      (kind) => kind.kind === name && kind.served && (!group.includes(".") || isNear(group, kind.group)),
    );
    if (moved !== undefined) return `did you mean apiVersion: ${apiVersionOf(moved)}?`;
    const siblings = kinds.filter((kind) => kind.group === group).map(({ kind }) => kind);
    const sibling = closest(name, siblings);
    return sibling !== undefined && isNear(name, sibling) ? `did you mean kind: ${sibling}?` : undefined;
  }

  #addBuiltin(group: string): void {
    if (!this.#unreadGroups.delete(group)) return;
    const names = servedPackages(this.#kubernetes)
      .filter((each) => each.group === group)
      .map(({ version }) => `${group || "core"}/${version}`);
    this.#add(
      resolveModel(asOnTheWire(readBuiltin(names, this.#kubernetes, new Diagnostics()), this.#kubernetes)),
    );
  }

  #add({ kinds, types }: Model): void {
    const defined = new Set(this.#definitions.keys());
    for (const kind of kinds) {
      const key = `${kind.group} ${kind.kind}`;
      // The versions of a built-in kind are separate definitions.
      if (defined.has(key) && !kind.builtin) continue;
      const versions = this.#definitions.get(key) ?? [];
      if (versions.some((other) => other.kind.version === kind.version)) continue;
      this.#definitions.set(key, [...versions, { kind, types }]);
    }
  }
}

function isNear(a: string, b: string): boolean {
  return editDistance(a.slice(0, 64).toLowerCase(), b.slice(0, 64).toLowerCase()) <= 2;
}

/** Through the table that generated code holds, so that the two cannot disagree. */
function schemaOf({ kind, types }: Definition, kubernetes: KubernetesVersion): KindSchema {
  const entries = new SchemaEntries(types, kubernetes);
  const id = entries.addKind(kind);
  const { methods: _, ...described } = kind;
  const descriptor = { ...described, apiVersion: apiVersionOf(kind) } as KindDescriptor;
  return new SchemaTable(entries.entries, engine, kubernetes).kind(descriptor, id);
}
