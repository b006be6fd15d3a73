import type {
  ApplyConfiguration,
  CheckedJsonPatch,
  DeepReadonly,
  JsonPatchOperation,
  KindTypes,
  KubernetesObject,
  Manifest,
  MergePatch,
  ObjectList,
  ObjectMeta,
  Scale,
  StrategicPatch,
  Verb,
} from "../../core/index.js";
import type {
  ApplyOptions,
  BookmarkWatchOptions,
  DeleteCollectionOptions,
  DeleteOptions,
  GetOptions,
  ListOptions,
  ModifyOptions,
  PatchOptions,
  RequestOptions,
  WatchOptions,
  WriteOptions,
} from "./options.js";

export interface WatchEvent<Stored> {
  type: "ADDED" | "MODIFIED" | "DELETED";
  object: Stored;
}

export interface BookmarkEvent {
  type: "BOOKMARK";
  object: { metadata: { resourceVersion: string; annotations?: { [key: string]: string } | undefined } };
}

/** Exactly one kind of patch. Only built-in kinds take a strategic one. */
export type Patch<T extends KindTypes, Steps = readonly JsonPatchOperation[]> =
  | { readonly merge: MergePatch<T["object"]> }
  | { readonly json: CheckedJsonPatch<T["object"], Steps> }
  | (true extends T["builtin"] ? { readonly strategic: StrategicPatch<T["object"]> } : never);

/** Changes the object in place, or returns the one to write. It runs again after a conflict. */
export type Edit<T extends KindTypes> = (object: T["stored"]) => Edited<T> | Promise<Edited<T>>;

/** A scalar is ignored: it is what a short arrow such as `(manor) => manor.spec.size++` happens to return. */
type Edited<T extends KindTypes> = void | string | number | boolean | Manifest<T["object"]>;

export interface ScaleInput {
  readonly apiVersion?: Scale["apiVersion"] | undefined;
  readonly kind?: Scale["kind"] | undefined;
  readonly metadata?: DeepReadonly<ObjectMeta> | undefined;
  readonly spec: { readonly replicas: number };
  readonly status?: DeepReadonly<Scale["status"]> | undefined;
}

/** Every method that a client can have. */
export interface AllVerbs<T extends KindTypes> {
  /** Refuses an object that has a resourceVersion. */
  create(object: Manifest<T["object"]>, options?: WriteOptions): Promise<T["stored"]>;
  get(name: string, options?: GetOptions): Promise<T["stored"]>;
  /** One request: everything, or one page if `limit` is set. */
  list(options?: ListOptions<T["fields"]>): Promise<ObjectList<T["stored"]>>;
  /** Every object of one consistent snapshot, fetched a page at a time. */
  listAll(options?: ListOptions<T["fields"]>): AsyncGenerator<T["stored"], void, undefined>;
  /** One watch with bookmarks. It ends when the connection does. */
  watch(
    options: BookmarkWatchOptions<T["fields"]>,
  ): AsyncGenerator<WatchEvent<T["stored"]> | BookmarkEvent, void, undefined>;
  /** One watch. It ends when the connection does; an informer outlives that. */
  watch(options?: WatchOptions<T["fields"]>): AsyncGenerator<WatchEvent<T["stored"]>, void, undefined>;
  /** Replaces the object. A custom resource needs the resourceVersion that was read. */
  update(object: Manifest<T["object"]>, options?: WriteOptions): Promise<T["stored"]>;
  /** Replaces the status, and ignores every other change. */
  updateStatus(object: Manifest<T["object"]>, options?: WriteOptions): Promise<T["stored"]>;
  /** Gets, edits and updates; again on a conflict. */
  modify(name: string, edit: Edit<T>, options?: ModifyOptions): Promise<T["stored"]>;
  /** Gets, edits and updates the status; again on a conflict. */
  modifyStatus(name: string, edit: Edit<T>, options?: ModifyOptions): Promise<T["stored"]>;
  /** Literal JSON patch paths are checked against the kind; a plain `string` is not. */
  patch<const Steps extends readonly JsonPatchOperation[]>(
    name: string,
    patch: Patch<T, Steps>,
    options?: PatchOptions<"updateStatus" extends T["verbs"] ? "status" : never>,
  ): Promise<T["stored"]>;
  /** Server-side apply: creates or updates, and removes the fields that this manager no longer lists. */
  apply(object: ApplyConfiguration<T["object"]>, options?: ApplyOptions): Promise<T["stored"]>;
  /** Server-side apply of the status alone. */
  applyStatus(object: ApplyConfiguration<T["object"]>, options?: ApplyOptions): Promise<T["stored"]>;
  /** Returns the object while finalizers or a grace period hold it, and undefined once it is gone. */
  delete(name: string, options?: DeleteOptions): Promise<T["stored"] | undefined>;
  /** Deletes what the selectors match: without any, every object in the client's scope. */
  deleteCollection(options?: DeleteCollectionOptions<T["fields"]>): Promise<void>;
  getScale(name: string, options?: RequestOptions): Promise<Scale>;
  /** Unconditional unless `scale` has a resourceVersion. */
  updateScale(name: string, scale: ScaleInput, options?: WriteOptions): Promise<Scale>;
  applyScale(name: string, scale: ScaleInput, options?: ApplyOptions): Promise<Scale>;
}

type MethodsFor<Verbs extends Verb> =
  | Verbs
  | ("list" extends Verbs ? "listAll" : never)
  | ("get" | "update" extends Verbs ? "modify" : never)
  | ("get" | "updateStatus" extends Verbs ? "modifyStatus" : never);

/**
 * While `T` is a type parameter, the compiler reads a conditional type with the parameter's bound in its place, and
 * leaves the other arguments alone. So generic code gets the verbs of the bound, on the objects of `T`.
 */
type VerbsOf<
  T extends KindTypes,
  All extends Record<MethodsFor<Verb>, unknown>,
  Among,
  Generic,
> = T extends unknown
  ? Pick<All, Extract<MethodsFor<T["verbs"]>, Among>> &
      (string extends T["object"]["kind"] ? Pick<Generic, Extract<T["verbs"], keyof Generic>> : unknown)
  : never;

/** What generic code can prove of its arguments, since it cannot expand `Manifest<T["object"]>` and its like. */
type GenericWrites<T extends KindTypes> = {
  create(object: T["object"], options?: WriteOptions): Promise<T["stored"]>;
  update(object: T["object"] | T["stored"], options?: WriteOptions): Promise<T["stored"]>;
  updateStatus(object: T["object"] | T["stored"], options?: WriteOptions): Promise<T["stored"]>;
  patch(name: string, patch: Patch<KindTypes>, options?: PatchOptions<never>): Promise<T["stored"]>;
  apply(
    object: T["object"] | ApplyConfiguration<KubernetesObject>,
    options?: ApplyOptions,
  ): Promise<T["stored"]>;
};

/** Never has a value. It lets a generic function infer `T` from a client. */
type Typed<T> = { readonly "~types"?: T };

/** The client for one kind, in one namespace or at the cluster scope: just the verbs that the kind has. */
export type ResourceClient<T extends KindTypes = KindTypes> = VerbsOf<
  T,
  AllVerbs<T>,
  string,
  GenericWrites<T>
> &
  T["methods"] &
  Typed<T>;

/** The client for a namespaced kind across all namespaces. Other verbs need a namespace. */
export type AllNamespacesClient<T extends KindTypes = KindTypes> = VerbsOf<
  T,
  AllVerbs<T>,
  "list" | "listAll" | "watch",
  unknown
> &
  Typed<T>;

/** The verbs of a kind without subresources. */
export type StandardVerb = Exclude<Verb, StatusVerb | ScaleVerb>;
export type StatusVerb = "updateStatus" | "applyStatus";
export type ScaleVerb = "getScale" | "updateScale" | "applyScale";
