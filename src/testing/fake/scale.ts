import { difference, type FieldSet, intersection, pathOf } from "../../controller/index.js";
import {
  deepCopy,
  fieldAt,
  formatLabelSelector,
  invalid,
  isEqual,
  type LabelSelector,
} from "../../core/index.js";
import { NEWEST_KUBERNETES, splitJsonPath } from "../../schema/index.js";
import type { Call } from "./call.js";
import { builtinShape } from "./catalog.js";
import type { Edit } from "./edits.js";
import { type ApiObject, setAt } from "./objects.js";
import { setOwners } from "./ownership/field-manager.js";
import { decodeOwners, isSameOwner, type Owner } from "./ownership/owners.js";
import { APPLY_PATCH } from "./request.js";
import { Resource } from "./resource.js";
import { failure, internalError, invalidObject, unclassified } from "./status.js";
import { getLive, isRemoved, versionOf } from "./versions.js";
import { update } from "./writes.js";

export const SCALE = new Resource({
  descriptor: {
    apiVersion: "autoscaling/v1",
    group: "autoscaling",
    version: "v1",
    kind: "Scale",
    listKind: "ScaleList",
    plural: "scales",
    singular: "scale",
    scope: "Namespaced",
    builtin: true,
    subresources: {},
    shortNames: [],
    categories: [],
    printerColumns: [],
    selectableFields: [],
  },
  shape: () => builtinShape("k8s.io/api/autoscaling/v1.Scale", NEWEST_KUBERNETES),
});

const REPLICAS = ["spec", "replicas"];
/** Stands for a count that the object does not have, so that a patch which leaves it alone is noticed. */
const UNSET = -(2 ** 31);

const CUSTOM_APPLY_FAULT =
  "request to convert CR to an invalid group/version: autoscaling/v1: Kubernetes 1.34 cannot apply a change to a custom resource's scale";

function replicasPath({ descriptor }: Resource): string[] {
  return splitJsonPath(descriptor.subresources.scale?.specReplicasPath ?? ".spec.replicas");
}

export async function getScale(call: Call): Promise<ApiObject> {
  const live = await getLive(call);
  const path = replicasPath(call.resource);
  if (fieldAt(live, path) !== undefined) return scaleOf(call.resource, live);
  throw internalError(`the spec replicas field ".${path.join(".")}" does not exist`);
}

function scaleOf(resource: Resource, object: ApiObject): ApiObject {
  const { builtin, subresources } = resource.descriptor;
  const { statusReplicasPath = ".status.replicas", labelSelectorPath } = subresources.scale ?? {};
  const { name, namespace, uid, resourceVersion, creationTimestamp } = object.metadata;
  const replicas = fieldAt(object, replicasPath(resource));
  const selector = builtin
    ? formatLabelSelector((fieldAt(object, ["spec", "selector"]) ?? undefined) as LabelSelector | undefined)
    : labelSelectorPath && fieldAt(object, splitJsonPath(labelSelectorPath));
  return {
    kind: "Scale",
    apiVersion: "autoscaling/v1",
    metadata: { name, ...(namespace && { namespace }), uid, resourceVersion, creationTimestamp },
    spec: replicas ? { replicas } : {},
    status: {
      replicas: fieldAt(object, splitJsonPath(statusReplicasPath)) ?? 0,
      ...(selector ? { selector } : {}),
    },
  };
}

/** Performs an edit of the Scale on the object behind it, and carries the ownership of the count both ways. */
export async function updateScale(call: Call, edit: Edit): Promise<ApiObject> {
  const { resource } = call;
  const path = replicasPath(resource);
  const perform = async (live: ApiObject): Promise<ApiObject> => {
    const owners = decodeOwners(live.metadata.managedFields).filter(
      ({ apiVersion }) => !isRemoved(call, apiVersion),
    );
    const before = scaleOf(resource, live);
    if (fieldAt(live, path) === undefined) setAt(before, REPLICAS, UNSET);
    const holders = owners.filter((owner) => holdsCount(call, owner));
    setOwners(
      before,
      holders.map((owner) => ({
        ...owner,
        apiVersion: "autoscaling/v1",
        fields: new Set([pathOf(REPLICAS)]),
      })),
    );
    const isCustomApply = call.contentType === APPLY_PATCH && !resource.descriptor.builtin;
    if (isCustomApply && holders.length === 0) throw unclassified(CUSTOM_APPLY_FAULT);
    const after = await edit.perform(before);
    // A Scale leaves out a count of 0, so to apply one is always a change.
    const isChange = !isEqual(after["spec"], before["spec"]) || fieldAt(call.body, REPLICAS) === 0;
    if (isCustomApply && isChange) throw unclassified(CUSTOM_APPLY_FAULT);
    const next = deepCopy(live) as ApiObject;
    setAt(next, path, replicasOf(call, after, path));
    next.metadata.resourceVersion = after.metadata.resourceVersion ?? live.metadata.resourceVersion;
    setOwners(next, ownersAfter(call, owners, decodeOwners(after.metadata.managedFields)));
    return next;
  };
  return scaleOf(resource, (await update(call, { ...edit, perform }, false)).object);
}

function replicasOf({ resource, name }: Call, scale: ApiObject, path: string[]): number {
  const replicas = (fieldAt(scale, REPLICAS) ?? 0) as number;
  if (replicas === UNSET) throw failure(400, `the spec replicas field ".${path.join(".")}" cannot be empty`);
  if (replicas >= 0 || !resource.descriptor.builtin) return replicas;
  throw invalidObject(SCALE.descriptor, name, [
    invalid("spec.replicas", replicas, "must be greater than or equal to 0"),
  ]);
}

/** Each version has its own field for the count. */
function countIn(call: Call, apiVersion: string): FieldSet {
  return new Set([pathOf(replicasPath(versionOf(call, apiVersion) ?? call.resource))]);
}

function holdsCount(call: Call, { apiVersion, fields }: Owner): boolean {
  return intersection(fields, countIn(call, apiVersion)).size > 0;
}

/** As on the server, an updater is not recognised in the Scale's version, so its count gets an entry of its own. */
function ownersAfter(call: Call, owners: Owner[], scaleOwners: Owner[]): Owner[] {
  const { apiVersion } = call.resource.descriptor;
  const holders = scaleOwners.filter(({ fields }) => fields.has(pathOf(REPLICAS)));
  const keeps = (owner: Owner, holder: Owner): boolean =>
    isSameOwner(owner, holder) && holdsCount(call, owner);
  const added = holders.filter((holder) => !owners.some((owner) => keeps(owner, holder)));
  const kept = owners.filter((owner) => !added.some((holder) => isSameOwner(owner, holder)));
  return [
    ...kept.map((owner) =>
      holders.some((holder) => keeps(owner, holder))
        ? owner
        : { ...owner, fields: difference(owner.fields, countIn(call, owner.apiVersion)) },
    ),
    ...added.map((holder) => ({
      ...holder,
      apiVersion,
      time: undefined,
      fields: countIn(call, apiVersion),
    })),
  ];
}
