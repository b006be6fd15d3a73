// A package and a CRD say one API in different terms, so the package is first turned into its CRDs.
import type { CrdTarget } from "../config/config.js";
import { type SchemaOptions, structuralSchema } from "../emit/crd/structural.js";
import { Diagnostics } from "../common/diagnostics.js";
import { type Kind, type Model, type Schema, typesUsedBy } from "../sources/model.js";
import { filterModel } from "../sources/filter.js";
import { reachableTypes } from "../../schema/index.js";

/** Whether the kind was read from a Go or TypeScript package of the user's. */
function isFromPackage({ typeId, builtin }: Kind): boolean {
  return typeId !== undefined && builtin !== true;
}

/** Whether `model` has a kind from a package that `other` has from a CRD. */
export function meetsItsCrds(model: Model, other: Model): boolean {
  const crds = new Set(other.kinds.flatMap(({ crdVersions, group }) => (crdVersions ? [group] : [])));
  const packages = new Set(other.kinds.filter(isFromPackage).map(({ group }) => group));
  return model.kinds.some((kind) => isFromPackage(kind) && crds.has(kind.group) && !packages.has(kind.group));
}

/** The options with which `kgen crd` would have written these CRDs. */
export function optionsBehind(crds: Model): SchemaOptions {
  return { embeddedObjectMeta: crds.kinds.some(({ schema }) => declaresNestedMetadata(schema)) };
}

/** The model as `kgen crd` would write it. */
export function asCrds(model: Model, { embeddedObjectMeta, maxDescriptionLength }: SchemaOptions): Model {
  const options = { embeddedObjectMeta, maxDescriptionLength };
  const kinds = model.kinds.map((kind): Kind => {
    if (!isFromPackage(kind)) return kind;
    const { typeId: _, verbs: __, methods: ___, groupIdentifier: ____, ...common } = kind;
    const { status = false, scale } = kind.subresources;
    return {
      ...common,
      subresources: { status, ...(scale?.specReplicasPath !== undefined && { scale }) },
      schema: structuralSchema(kind, model, options, new Diagnostics()),
    };
  });
  return { kinds, types: reachableTypes(kinds.flatMap(typesUsedBy), (id) => model.types.get(id)) };
}

/** The model as a `crd` target writes it, with the webhook that it names. */
export function asCrdsOfTarget(model: Model, target: CrdTarget): Model {
  const { conversionService: url, conversionKinds: include } = target;
  const chosen = url === undefined ? [] : filterModel(model, { include }, new Diagnostics()).kinds;
  const crds = asCrds(model, target);
  const kinds = crds.kinds.map((kind): Kind => {
    const isVersion = (other: Kind): boolean => other.group === kind.group && other.kind === kind.kind;
    const isConverted = chosen.some(isVersion) && model.kinds.filter(isVersion).length > 1;
    const conversion = isConverted ? { strategy: "Webhook", webhook: { clientConfig: { url } } } : undefined;
    return { ...kind, crd: { document: { spec: { conversion } }, stored: undefined, hasReferences: false } };
  });
  return { ...crds, kinds };
}

function declaresNestedMetadata({ properties = {}, items, additionalProperties: values }: Schema): boolean {
  if (["annotations", "finalizers", "labels"].every((name) => Object.hasOwn(properties, name))) return true;
  return [...Object.values(properties), items, values].some(
    (child) => typeof child === "object" && declaresNestedMetadata(child),
  );
}
