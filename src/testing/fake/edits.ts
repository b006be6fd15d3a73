import { pathOf } from "../../controller/index.js";
import {
  deepCopy,
  type Fault,
  fieldAt,
  forbidden,
  invalid,
  isEqual,
  isObject,
  type JsonObject,
  mergePatch,
  required,
  tooLong,
  unsupported,
} from "../../core/index.js";
import type { ApiError } from "../../runtime/index.js";
import { decodeResources, isAtLeast } from "../../schema/index.js";
import { type Call, warn } from "./call.js";
import { type ApiObject, storedUntidily, timestamp } from "./objects.js";
import { schemaMismatchesOf } from "./ownership/conformity.js";
import { apply, trackCreate, trackUpdate, type Writer } from "./ownership/field-manager.js";
import { jsonPatch } from "./patch/json-patch.js";
import { strategicPatch } from "./patch/strategic-patch.js";
import { APPLY_PATCH, isTrue } from "./request.js";
import type { Resource } from "./resource.js";
import { checkOptions, conflict, failure, invalidObject, notModelled, unclassified } from "./status.js";
import { convert, isConverted, isRemoved, versionOf } from "./versions.js";

/** What a request makes of an object. */
export interface Edit {
  /** The object that the request holds, if it holds a whole one. */
  given?: ApiObject;
  /** Returns a new object with its managedFields up to date. */
  perform(live: ApiObject): Promise<ApiObject>;
}

const JSON_PATCH = "application/json-patch+json";
const MERGE_PATCH = "application/merge-patch+json";
const STRATEGIC_PATCH = "application/strategic-merge-patch+json";
const LONGEST_MANAGER = 128;

/** The body of a create or an update. `target` is its kind, which for a scale is not the call's. */
export function readBody(
  call: Call,
  target: Resource,
  options: "CreateOptions" | "UpdateOptions",
): ApiObject {
  if (call.contentType !== "application/json")
    throw notModelled(`bodies of type ${call.contentType}`, "send JSON");
  checkOptions(options, checkWriteOptions(call));
  const { kind, version } = target.descriptor;
  const given = readObject(call, target, call.body, (cause) =>
    failure(400, `${kind} in version "${version}" cannot be handled as a ${kind}: ${cause}`),
  );
  adoptAddress(call, given);
  return given;
}

/** Records that the writer owns all the fields of a new object. */
export function claim(call: Call, object: ApiObject): void {
  trackCreate(writerOf(call, call.resource), object);
}

export function replacement(call: Call, target: Resource): Edit {
  const given = readBody(call, target, "UpdateOptions");
  const perform = async (live: ApiObject): Promise<ApiObject> => {
    const next = deepCopy(given) as ApiObject;
    await trackUpdate(writerOf(call, target), live, next);
    return next;
  };
  return { given, perform };
}

export function patchEdit(call: Call, target: Resource): Edit {
  const accepted = [
    JSON_PATCH,
    MERGE_PATCH,
    APPLY_PATCH,
    ...(call.resource.descriptor.builtin ? [STRATEGIC_PATCH] : []),
  ];
  if (!accepted.includes(call.contentType)) {
    const message = `the body of the request was in an unknown format - accepted media types include: ${accepted.join(", ")}`;
    throw failure(415, message);
  }
  checkOptions("PatchOptions", [...checkPatchOptions(call), ...checkWriteOptions(call)]);
  const perform = async (live: ApiObject): Promise<ApiObject> => {
    const next = await (call.contentType === APPLY_PATCH ? applied : patched)(call, target, live);
    adoptAddress(call, next);
    return next;
  };
  return { perform };
}

async function patched(call: Call, target: Resource, live: ApiObject): Promise<ApiObject> {
  const { contentType, body } = call;
  let result: unknown;
  if (contentType === JSON_PATCH) result = jsonPatch(live, body);
  else if (!isObject(body)) throw failure(400, "error decoding patch: a merge patch is an object");
  else
    result = contentType === MERGE_PATCH ? mergePatch(live, body) : strategicPatch(live, body, target.shape);
  const next = readObject(call, target, deepCopy(result), (cause) =>
    invalidObject({ group: "", kind: "" }, "", [invalid("patch", "", cause)]),
  );
  await trackUpdate(writerOf(call, target), live, next);
  return next;
}

async function applied(call: Call, target: Resource, live: ApiObject): Promise<ApiObject> {
  const { body, query } = call;
  const { apiVersion, kind, builtin } = target.descriptor;
  if (!isObject(body)) throw failure(400, "error decoding YAML: an applied configuration is an object");
  if (body["apiVersion"] !== apiVersion || body["kind"] !== kind) {
    throw failure(400, `invalid object type: an applied configuration must name ${apiVersion}, Kind=${kind}`);
  }
  if (fieldAt(body, ["metadata", "managedFields"]) != null)
    throw failure(400, "metadata.managedFields must be nil");
  const next = await apply(writerOf(call, target), live, body, isTrue(query["force"]));
  // A custom resource is validated with the nulls that an apply leaves in it.
  const merged = deepCopy(next);
  const tidy = builtin ? target.prune(next) : decodeResources(next, target.shape);
  const unreadable = tidy.find(({ reason }) => reason !== "FieldUnknown");
  if (unreadable)
    throw unclassified(`failed to convert new typed object: ${unreadable.path}: ${unreadable.message}`);
  if (!builtin && !isEqual(merged, next)) storedUntidily.add(next);
  target.fillDefaults(next);
  if (next.metadata.uid !== undefined && live.metadata.uid === undefined) {
    const cause = `uid mismatch: the provided object specified uid ${next.metadata.uid}, and no existing object was found`;
    throw conflict(call.resource.descriptor, call.name, cause);
  }
  return next;
}

/** Decodes a whole object in place, and treats its unknown fields as `fieldValidation` says. */
function readObject(
  call: Call,
  target: Resource,
  body: unknown,
  refuse: (cause: string) => ApiError,
): ApiObject {
  if (!isObject(body)) throw refuse("the body is not an object");
  checkTypeMeta(body, target, refuse);
  const faults = target.decode(body);
  const unreadable = faults.find(({ reason }) => reason !== "FieldUnknown");
  if (unreadable) throw refuse(`${unreadable.path}: ${unreadable.message}`);
  const unknown = faults.map(({ message }) => message).sort();
  const directive = call.query["fieldValidation"] || "Warn";
  if (directive === "Strict" && unknown.length > 0)
    throw refuse(`strict decoding error: ${unknown.join(", ")}`);
  if (directive === "Warn") warn(call, unknown);
  return body as ApiObject;
}

function checkTypeMeta(
  body: JsonObject,
  { descriptor }: Resource,
  refuse: (cause: string) => ApiError,
): void {
  const { apiVersion, kind, builtin } = descriptor;
  if (builtin)
    Object.assign(body, { apiVersion: body["apiVersion"] || apiVersion, kind: body["kind"] || kind });
  if (!body["kind"]) throw refuse("Object 'Kind' is missing");
  if (body["apiVersion"] !== apiVersion) throw refuse(`the API version in the data is not ${apiVersion}`);
  // A custom resource of the wrong kind is refused later, by validation.
  if (builtin && body["kind"] !== kind) throw refuse(`the kind in the data is not ${kind}`);
}

/** Gives the object the URL's namespace, and refuses one that names another place. */
function adoptAddress({ namespace, name }: Call, { metadata }: ApiObject): void {
  if (namespace === undefined) delete metadata.namespace;
  else if ((metadata.namespace ??= namespace) !== namespace) {
    throw failure(
      400,
      "the namespace of the provided object does not match the namespace sent on the request",
    );
  }
  if (name !== "" && metadata.name !== name) {
    throw failure(
      400,
      `the name of the object (${metadata.name ?? ""}) does not match the name on the URL (${name})`,
    );
  }
}

function writerOf(call: Call, resource: Resource): Writer {
  const { query, subresource, clock, kubernetes } = call;
  const ignored = resource.descriptor.subresources.status ? unownable(call, resource).map(pathOf) : [];
  const version: Writer["version"] = (apiVersion) => {
    const hasVersions =
      resource === call.resource && (resource.definition !== undefined || isConverted(call));
    const other = hasVersions ? versionOf(call, apiVersion) : undefined;
    if (hasVersions && isRemoved(call, apiVersion))
      throw unclassified(`request to convert CR to an invalid group/version: ${apiVersion}`);
    if (other === undefined) return { shape: resource.shape, from: async (object) => object };
    return { shape: other.shape, from: (object) => convertForOwner({ ...call, resource: other }, object) };
  };
  // The server falls back on the client's user agent.
  const manager = query["fieldManager"] || "kgen";
  return { resource, manager, subresource, time: timestamp(clock), ignored, version, kubernetes };
}

/** What a write cannot come to own, in a kind that has a status subresource. */
function unownable(
  { subresource, kubernetes }: Call,
  { descriptor, strategy }: Resource,
): (readonly string[])[] {
  if (subresource !== "status") return [["status"]];
  // Before 1.36, a write to a custom resource's status owns the metadata that it names, though it changes none.
  if (!descriptor.builtin && isAtLeast(kubernetes, "1.36")) return [["spec"], ["metadata"]];
  return [["spec"], ...(strategy.keptByStatus ?? [])];
}

async function convertForOwner(call: Call, object: ApiObject): Promise<ApiObject> {
  const converted = await convert(call, object);
  const [mismatch] = converted === object ? [] : schemaMismatchesOf(converted, call.resource.shape, "allow");
  if (mismatch === undefined) return converted;
  throw unclassified(`failed to convert merged object at version ${converted.apiVersion}: ${mismatch}`);
}

export function checkDryRun(dryRun: string | undefined): Fault[] {
  return dryRun?.split(",").some((stage) => stage !== "All") ? [unsupported("dryRun", dryRun, ["All"])] : [];
}

function checkWriteOptions({ query }: Call): Fault[] {
  const { fieldManager = "", fieldValidation = "" } = query;
  const directives = ["", "Ignore", "Strict", "Warn"];
  return [
    ...(fieldManager.length > LONGEST_MANAGER ? [tooLong("fieldManager", LONGEST_MANAGER)] : []),
    ...checkDryRun(query["dryRun"]),
    ...(directives.includes(fieldValidation)
      ? []
      : [unsupported("fieldValidation", fieldValidation, directives)]),
  ];
}

function checkPatchOptions({ query, contentType }: Call): Fault[] {
  if (contentType === APPLY_PATCH)
    return query["fieldManager"] ? [] : [required("fieldManager", "is required for apply patch")];
  return query["force"] === undefined ? [] : [forbidden("force", "may not be specified for non-apply patch")];
}
