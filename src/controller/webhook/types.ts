import type { DeepReadonly, FaultReason, KindDescriptor, KindTypes } from "../../core/index.js";
import type { Logger } from "../logger.js";
import type { UnknownFields, UnknownPaths } from "./field-path.js";
import type { AdmissionRequest, UserInfo } from "./reviews.js";

/** Why an object is refused. */
export interface FieldFault<Path extends string = string> {
  /** Such as `spec.ports[0].port` or `metadata.labels[app.kubernetes.io/name]`. Empty for the whole object. */
  readonly path: Path;
  readonly message: string;
  /** Chooses the words before the message, such as `Required value`. Default: `FieldValueInvalid`. */
  readonly reason?: FaultReason | undefined;
}

/** Any string. Spelt this way, it keeps the literals and templates that are written for it from widening. */
type AnyPath = "" | `${string}.${string}` | (string & {});

/** No faults, or nothing, allows the request. */
type Verdict = readonly FieldFault<AnyPath>[] | undefined | void;

/** Intersected with a function's type: nothing if there are no mistakes, and otherwise the compiler's message. */
type Refuse<Mistakes> = NoInfer<[Mistakes] extends [never] ? unknown : Mistakes>;

type PathsIn<Result> = Result extends readonly { readonly path: infer Path extends string }[] ? Path : never;

type Validator<T extends KindTypes, Subject, Context, Result> = ((
  object: Subject,
  context: Context,
) => Result) &
  Refuse<UnknownPaths<T["object"], PathsIn<Awaited<Result>>>>;

type WithoutVersion<Meta> = { [K in keyof Meta as Exclude<K, "resourceVersion">]: Meta[K] } & {
  resourceVersion?: string | undefined;
};

/** An object that passed its schema and has its defaults and its name. A new one has no resourceVersion yet. */
export type Admitted<T extends KindTypes> = DeepReadonly<{
  [K in keyof T["stored"]]: K extends "metadata" ? WithoutVersion<T["stored"][K]> : T["stored"][K];
}>;

/** What every admission handler is told. The functions are bound, so they can be destructured. */
export interface AdmissionContext<T extends KindTypes = KindTypes> {
  /** Who sent the request. */
  readonly userInfo: UserInfo;
  /** True if nothing will be stored, so the handler must change nothing either. */
  readonly dryRun: boolean;
  /** Shows a warning to the client, whether or not the request is allowed. */
  readonly warn: (message: string) => void;
  /** Makes a fault whose literal path is checked, for handlers that collect them in an array. */
  readonly fault: <const Path extends string>(
    path: [UnknownPaths<T["object"], Path>] extends [never] ? Path : UnknownPaths<T["object"], Path>,
    message: string,
    reason?: FaultReason,
  ) => FieldFault;
  /** Aborts when the API server stops waiting. Hand it to every request. */
  readonly signal: AbortSignal;
  /** Adds the webhook, the object's name, the user and a `requestID` to each entry. */
  readonly log: Logger;
  /** All that the API server sent. */
  readonly request: AdmissionRequest;
}

/** The context of a create or an update. Testing `operation` narrows `old`. */
export type WriteContext<T extends KindTypes = KindTypes> = AdmissionContext<T> &
  (
    | { readonly operation: "CREATE"; readonly old: undefined }
    | { readonly operation: "UPDATE"; readonly old: DeepReadonly<T["stored"]> }
  );

export interface DeleteContext<T extends KindTypes = KindTypes> extends AdmissionContext<T> {
  readonly operation: "DELETE";
}

export interface WebhookOptions {
  /** Default: `/mutate-<group with dashes>-<version>-<kind>`. */
  mutatePath?: string | undefined;
  /** Default: `/validate-<group with dashes>-<version>-<kind>`. */
  validatePath?: string | undefined;
  /**
   * Also calls the handlers for an update that only takes finalizers off an object that is being deleted. One that
   * denies it keeps the object from going. Default: false.
   */
  reviewFinalizerRemoval?: boolean | undefined;
}

/** What `webhook(Kind)` returns. Handlers may be async, and several of one sort run in the order given. */
export interface WebhookBuilder<T extends KindTypes = KindTypes> {
  /**
   * Edits a draft of each object that is created or updated. It runs before the server checks the schema, so a
   * required field may be missing.
   */
  default(defaulter: (draft: T["object"], context: WriteContext<T>) => unknown): this;
  /** Returns the faults of an object that is created or updated. */
  validate<Result extends Verdict | Promise<Verdict>>(
    validator: Validator<T, Admitted<T>, WriteContext<T>, Result>,
  ): this;
  /** Returns the reasons why an object may not be deleted. */
  validateDelete<Result extends Verdict | Promise<Verdict>>(
    validator: Validator<T, DeepReadonly<T["stored"]>, DeleteContext<T>, Result>,
  ): this;
}

type Strings = { readonly [key: string]: string };

/** What a converter returns: the fields of the other version. */
export type Converted<T extends KindTypes> = {
  readonly [K in keyof T["object"] as Exclude<K, "apiVersion" | "kind" | "metadata">]: DeepReadonly<
    T["object"][K]
  >;
} & {
  /** Each replaces the object's own. Left out, it stays as it was. */
  readonly metadata?:
    { readonly labels?: Strings | undefined; readonly annotations?: Strings | undefined } | undefined;
};

export interface ConversionContext {
  /** Aborts when the API server stops waiting. */
  readonly signal: AbortSignal;
}

type Converter<From extends KindTypes, To extends KindTypes, Result> = ((
  object: DeepReadonly<NoInfer<From>["object"]>,
  context: ConversionContext,
) => Result) &
  Refuse<UnknownFields<Awaited<Result>, To["object"], From["object"]>> &
  Refuse<MissingStatus<Awaited<Result>, keyof To["object"] & keyof From["object"]>>;

/** A status is optional, so nothing else stops a converter from erasing it. */
type MissingStatus<Result, SharedFields> =
  "status" extends Exclude<SharedFields, keyof Result>
    ? "a converter that returns the status; to drop it, return status: undefined"
    : never;

/** What `conversion(Hub)` returns. */
export interface ConversionBuilder<Hub extends KindTypes = KindTypes> {
  /** Adds a version. Between two spokes, an object goes by way of the hub. */
  spoke<
    Spoke extends KindTypes,
    ToHub extends Converted<Hub> | Promise<Converted<Hub>>,
    FromHub extends Converted<Spoke> | Promise<Converted<Spoke>>,
  >(
    kind: KindDescriptor<Spoke>,
    converters: {
      readonly toHub: Converter<Spoke, Hub, ToHub>;
      readonly fromHub: Converter<Hub, Spoke, FromHub>;
    },
  ): this;
}

/** Where handlers are added: a `Manager`, or `Webhooks` on their own. */
export interface WebhookRegistry {
  /** Begins the admission webhooks of a kind: `webhook(Kind).default(fn).validate(fn)`. */
  webhook<T extends KindTypes>(kind: KindDescriptor<T>, options?: WebhookOptions): WebhookBuilder<T>;
  /** Begins the conversion of a kind: `conversion(Hub).spoke(Other, { toHub, fromHub })`. */
  conversion<Hub extends KindTypes>(hub: KindDescriptor<Hub>): ConversionBuilder<Hub>;
}
