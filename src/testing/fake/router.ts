import { apiVersionOf, type ObjectList } from "../../core/index.js";
import type { Backend, Call, Caller, Reply } from "./call.js";
import type { Catalog } from "./catalog.js";
import { deleteCollection, deleteOne } from "./deletion.js";
import { discover } from "./discovery.js";
import { patchEdit, replacement } from "./edits.js";
import { checkReached, list, requestedRevision } from "./list.js";
import { type ApiObject, parseBody } from "./objects.js";
import { POD_SUBRESOURCES } from "./pods/subresources.js";
import { bodyTextOf, type RecordedRequest, type RequestVerb } from "./request.js";
import type { Resource } from "./resource.js";
import { getScale, SCALE, updateScale } from "./scale.js";
import { failure, notModelled, qualified } from "./status.js";
import { getLive } from "./versions.js";
import { Watch } from "./watch.js";
import { create, update } from "./writes.js";

const KNOWN_PARAMETERS = new Set([
  "labelSelector",
  "fieldSelector",
  "shardSelector",
  "limit",
  "continue",
  "resourceVersion",
  "resourceVersionMatch",
  "watch",
  "allowWatchBookmarks",
  "sendInitialEvents",
  "timeoutSeconds",
  "timeout",
  "pretty",
  "dryRun",
  "fieldManager",
  "fieldValidation",
  "force",
  "gracePeriodSeconds",
  "orphanDependents",
  "propagationPolicy",
]);
const READS: readonly RequestVerb[] = ["get", "list", "watch"];
const LARGEST_BODY_BYTES = 3 * 1024 * 1024;

/** Answers one request, or throws the `ApiError` that the server would. */
export async function route(backend: Backend, caller: Caller, request: RecordedRequest): Promise<Reply> {
  const { catalog } = backend;
  const { headers, query, verb } = request;
  if (Object.keys(headers).some((name) => name.startsWith("impersonate-")))
    throw notModelled("users or impersonation");
  if (request.resource === undefined) return routeAboveResources(catalog, request);
  const resource = resourceFor(catalog, request);
  const special = resource.collection === "pods" ? POD_SUBRESOURCES.get(request.subresource) : undefined;
  if (special === undefined) checkSupported(resource, request);
  else if (!special.verbs.includes(verb)) throw failure(405, `${verb} is not supported on ${request.path}`);
  const unknown = Object.keys(query).find(
    (parameter) => !KNOWN_PARAMETERS.has(parameter) && !special?.parameters.includes(parameter),
  );
  if (unknown !== undefined) throw notModelled(`the query parameter ${JSON.stringify(unknown)}`);
  const bodyText = bodyTextOf(request);
  if (Buffer.byteLength(bodyText ?? "") > LARGEST_BODY_BYTES) {
    throw failure(413, `Request entity too large: limit is ${LARGEST_BODY_BYTES}`);
  }
  const call: Call = {
    ...backend,
    ...caller,
    ...request,
    resource,
    name: verb === "create" && !special ? "" : (request.name ?? ""),
    contentType: (headers["content-type"] ?? "application/json").split(";")[0]!.trim(),
    body: bodyText === undefined ? undefined : parseBody(bodyText),
  };
  if (special) return special.serve(call, request);
  return perform(call, verb, wantsMetadataOnly(headers["accept"]));
}

function routeAboveResources(catalog: Catalog, { method, path, headers }: RecordedRequest): Reply {
  const reply = method === "GET" ? discover(catalog, path, headers["accept"] ?? "") : undefined;
  if (reply !== undefined) return reply;
  throw /^\/apis?(?:\/|$)/.test(path)
    ? failure(404, "the server could not find the requested resource")
    : notModelled(path);
}

function resourceFor(catalog: Catalog, request: RecordedRequest): Resource {
  const { group = "", version = "", resource: plural = "", namespace, name, verb } = request;
  if (plural === "watch") throw notModelled("the deprecated /watch/ paths", "pass watch=true");
  const resource = catalog.find(apiVersionOf({ group, version }), "plural", plural);
  const missing = "the server could not find the requested resource";
  if (resource === undefined) {
    throw failure(404, `${missing}: FakeServer's schemas have no ${qualified(plural, group)} in ${version}`);
  }
  const isNamespaced = resource.descriptor.scope === "Namespaced";
  if (namespace === undefined && isNamespaced && verb !== "list" && verb !== "watch") {
    throw failure(
      resource.descriptor.builtin && (name === undefined || verb === "create") ? 405 : 404,
      `${missing}: the path has no namespace`,
    );
  }
  if (namespace !== undefined && !isNamespaced) throw failure(404, `${missing}: ${plural} have no namespace`);
  return resource;
}

function checkSupported({ descriptor, strategy, collection }: Resource, request: RecordedRequest): void {
  const { verb, subresource, path } = request;
  const { subresources, verbs, builtin, plural } = descriptor;
  const isServed =
    subresource === "status" || subresource === "scale" ? subresources[subresource] : undefined;
  if (subresource !== undefined && !isServed && `${collection}/${subresource}` !== "namespaces/finalize") {
    const isStandard = subresource === "status" || subresource === "scale";
    if (builtin && !isStandard) throw notModelled(`the subresource ${plural}/${subresource}`);
    throw failure(
      404,
      `the server could not find the requested resource: ${plural} have no ${subresource} subresource`,
    );
  }
  const isOnCollection =
    path.replace(/\/$/, "").endsWith(`/${plural}`) && (request.name === undefined || verb === "create");
  const fitsPath = ["list", "watch", "create", "deleteCollection"].includes(verb) === isOnCollection;
  const isAllowed = subresource === undefined ? (verbs?.includes(verb) ?? true) : verb !== "delete";
  if (!fitsPath || !isAllowed) throw failure(405, `${verb} is not supported on ${path}`);
  // A kind that cannot be watched is computed on request, not stored.
  if (builtin && verbs?.includes("watch") === false)
    throw notModelled(`${descriptor.kind}, which the server computes`);
  if (strategy.unmodelled && !READS.includes(verb)) throw notModelled(strategy.unmodelled);
}

function wantsMetadataOnly(accept = "application/json"): boolean {
  for (const option of accept.split(",")) {
    const [type, ...parameters] = option.split(";").map((part) => part.trim());
    const form = parameters.find((parameter) => parameter.startsWith("as="))?.slice(3);
    if (type !== "application/json" && type !== "*/*" && type !== "application/*") continue;
    if (form === undefined || form.startsWith("PartialObjectMetadata")) return form !== undefined;
    throw notModelled(`replies as a ${form}`);
  }
  throw notModelled(`replies of type ${accept}`, "accept application/json");
}

async function perform(call: Call, verb: RequestVerb, metadataOnly: boolean): Promise<Reply> {
  const present = (object: ApiObject): unknown => (metadataOnly ? metadataOf(object) : object);
  switch (verb) {
    case "get":
      checkReached(call, requestedRevision(call));
      return { body: present(await (call.subresource === "scale" ? getScale(call) : getLive(call))) };
    case "list":
      return { body: presentList(call, await list(call), metadataOnly) };
    case "watch":
      return new Watch(call, present);
    case "create":
      return { code: 201, body: present(await create(call)) };
    case "delete":
      return { body: await deleteOne(call) };
    case "deleteCollection":
      return { body: presentList(call, await deleteCollection(call), metadataOnly) };
    default: {
      const target = call.subresource === "scale" ? SCALE : call.resource;
      const edit = verb === "update" ? replacement(call, target) : patchEdit(call, target);
      if (target === SCALE) return { body: present(await updateScale(call, edit)) };
      const mayCreate =
        verb === "apply" || (verb === "update" && call.resource.strategy.createOnUpdate === true);
      const { object, created } = await update(call, edit, mayCreate);
      return { code: created ? 201 : 200, body: present(object) };
    }
  }
}

function metadataOf({ metadata }: ApiObject): object {
  return { kind: "PartialObjectMetadata", apiVersion: "meta.k8s.io/v1", metadata };
}

function presentList({ resource }: Call, page: ObjectList<ApiObject>, metadataOnly: boolean): object {
  if (metadataOnly) {
    return {
      ...page,
      kind: "PartialObjectMetadataList",
      apiVersion: "meta.k8s.io/v1",
      items: page.items.map(metadataOf),
    };
  }
  if (!resource.descriptor.builtin) return page;
  return { ...page, items: page.items.map(({ apiVersion: _apiVersion, kind: _kind, ...item }) => item) };
}
