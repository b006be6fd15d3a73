// How an object passes between the version of a request and the version in which it is stored.
import { deepCopy } from "../../core/index.js";
import { convertEvent } from "./builtin/events.js";
import { type Backend, type Call, getStored } from "./call.js";
import type { ApiObject } from "./objects.js";
import type { Resource } from "./resource.js";
import { notModelled } from "./status.js";

type Target = Backend & { readonly resource: Resource };

export async function getLive(call: Call): Promise<ApiObject> {
  return view(call, getStored(call));
}

/** Whether converters stand between the kind's versions. A CRD that was written to the fake has the last word. */
export function isConverted({ resource, webhooks }: Target): boolean {
  const { definition, descriptor } = resource;
  return definition ? definition.conversion === "Webhook" : webhooks.hubOf(descriptor) !== undefined;
}

/** With neither a kind's CRD nor its converters, the fake cannot know its storage version. */
export function isKeptAsWritten(target: Target): boolean {
  return storageOf(target) === undefined;
}

function storageOf(target: Target): Resource | undefined {
  const { resource, webhooks } = target;
  const apiVersion = resource.definition?.storageVersion ?? webhooks.hubOf(resource.descriptor)?.apiVersion;
  if (apiVersion === undefined) return undefined;
  const storage = versionOf(target, apiVersion);
  if (storage !== undefined) return storage;
  throw notModelled(`${resource.descriptor.kind} without its hub, ${apiVersion}`, "add the hub to schemas");
}

/** Another version of the target's kind, served or not. */
export function versionOf({ catalog, resource }: Target, apiVersion: string): Resource | undefined {
  return catalog.versionsOf(resource).find(({ descriptor }) => descriptor.apiVersion === apiVersion);
}

/** Whether the kind's CRD lacks a version, which managedFields may still name. */
export function isRemoved(target: Target, apiVersion: string): boolean {
  return target.resource.definition !== undefined && versionOf(target, apiVersion) === undefined;
}

/** A stored object in the target's version. Do not change the result: it may be the stored one. */
export async function view(target: Target, stored: ApiObject): Promise<ApiObject> {
  const { resource } = target;
  if (resource.definition === undefined && stored.apiVersion === resource.descriptor.apiVersion)
    return stored;
  const object = deepCopy(stored) as ApiObject;
  if (isKeptAsWritten(target)) return relabel(resource, object);
  // The CRD may have changed since, and a read prunes and defaults by the stored version's schema.
  versionOf(target, object.apiVersion)?.decode(object);
  return convertAndPrune(target, object);
}

/** For a kind whose conversion is unknown, which is sound only between versions that agree. */
function relabel(resource: Resource, object: ApiObject): ApiObject {
  const { apiVersion, kind } = resource.descriptor;
  const from = object.apiVersion;
  if (resource.collection === "events") convertEvent(object, apiVersion);
  object.apiVersion = apiVersion;
  const [lost] = resource.decode(object);
  if (lost === undefined) return object;
  throw notModelled(
    `conversion of ${kind} from ${from} to ${apiVersion}, which differ at ${lost.path}`,
    "give it your converters with useWebhooks, or use one version",
  );
}

/** The object in the target's version, neither pruned nor defaulted. It is not changed, but may be returned. */
export async function convert(target: Target, object: ApiObject): Promise<ApiObject> {
  const { resource, webhooks } = target;
  const { apiVersion } = resource.descriptor;
  if (object.apiVersion === apiVersion) return object;
  if (isKeptAsWritten(target)) return relabel(resource, deepCopy(object) as ApiObject);
  return isConverted(target)
    ? webhooks.convert(object, resource.descriptor)
    : { ...(deepCopy(object) as ApiObject), apiVersion };
}

/** The server prunes only on the way to and from its storage. */
async function convertAndPrune(target: Target, object: ApiObject): Promise<ApiObject> {
  const converted = await convert(target, object);
  if (converted !== object) target.resource.prune(converted);
  return converted;
}

/** The object as it would be stored, and the version that then decodes it. */
export async function toStorage(target: Target, object: ApiObject): Promise<[ApiObject, Resource]> {
  const resource = storageOf(target) ?? target.resource;
  return [await convertAndPrune({ ...target, resource }, object), resource];
}
