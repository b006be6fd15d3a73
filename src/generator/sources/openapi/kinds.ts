import type { Location, Problem } from "../../common/diagnostics.js";
import { apiVersionOf, compareText } from "../../../core/index.js";
import type { GroupVersion, Kind, Method, MethodType, Schema, Subresources, TypeId } from "../model.js";
import { clientVerbs, subresourceMethod } from "../builtin/methods.js";
import type { DiscoveredResource, Located, OpenApiDocument } from "./document.js";
import { type Action, type Resource, verbsOf } from "./resources.js";
import type { Components } from "./schemas.js";
import { componentNameOf, customResourceName, typeIdOf } from "./type-ids.js";

/** The kind of a resource that a document has paths for; undefined if they name no kind with a schema. */
export function documentedKind(
  resource: Resource,
  { value: document, location }: Located<OpenApiDocument>,
  components: Components,
  discovered: DiscoveredResource | undefined,
): Kind | undefined {
  const { group, version, plural, namespaced, actions } = resource;
  const main = actions.get("get") ?? actions.get("create") ?? actions.get("list");
  const kind = main?.kind?.kind;
  if (main === undefined || kind === undefined) return undefined;
  const id = components.find(group, version, kind) ?? (actions.has("get") ? idOf(main.reply) : undefined);
  const component = id === undefined ? undefined : components.get(id);
  if (id === undefined || component === undefined) return undefined;

  const strategic = actions.get("patch")?.contentTypes.includes("application/strategic-merge-patch+json");
  const fromGo = strategic === true || id !== typeIdOf(customResourceName(group, version, kind));
  const subresources = subresourcesOf([...resource.subresources.keys()]);
  const base = baseKind(resource, { name: plural, kind, namespaced, ...discovered }, location);
  const selectable = component.value["x-kubernetes-selectable-fields"];
  const list = idOf(actions.get("list")?.reply);
  return {
    ...base,
    listKind:
      components.get(list ?? "")?.value["x-kubernetes-group-version-kind"]?.[0]?.kind ?? base.listKind,
    subresources,
    selectableFields: selectable?.map(({ fieldPath }) => fieldPath) ?? base.selectableFields,
    schema: components.convert(component, { fromGo }),
    typeId: fromGo ? id : undefined,
    verbs: clientVerbs(discovered?.verbs ?? verbsOf(resource, document), subresources),
    methods: methodsOf(resource, id, components),
    builtin: fromGo,
  };
}

/** The kind of a resource that only discovery knows: its client works, but its fields have no types. */
export function undocumentedKind(
  groupVersion: GroupVersion,
  resource: DiscoveredResource,
  siblings: readonly DiscoveredResource[],
  location: Location,
): Kind {
  const below = siblings.flatMap(({ name }) => {
    const [parent, subresource] = name.split("/");
    return parent === resource.name && subresource !== undefined ? [subresource] : [];
  });
  const subresources = subresourcesOf(below);
  return {
    ...baseKind(groupVersion, resource, location),
    subresources,
    verbs: clientVerbs(resource.verbs ?? [], subresources),
  };
}

/** Stands for what could not be read, so that `--include` and `--exclude` decide whether that matters. */
export function unreadKind(
  groupVersion: GroupVersion,
  plural: string,
  problem: Problem & { location: Location },
): Kind {
  const resource = { name: plural, kind: plural, namespaced: false };
  return { ...baseKind(groupVersion, resource, problem.location), unread: problem };
}

function baseKind({ group, version }: GroupVersion, resource: DiscoveredResource, location: Location): Kind {
  const { name: plural, kind, namespaced, singularName, shortNames, categories } = resource;
  return {
    group,
    version,
    kind,
    listKind: `${kind}List`,
    plural,
    singular: singularName || kind.toLowerCase(),
    scope: namespaced ? "Namespaced" : "Cluster",
    shortNames: shortNames ?? [],
    categories: categories ?? [],
    served: true,
    storage: true,
    subresources: {},
    printerColumns: [],
    printerColumnsUnknown: true,
    selectableFields: [],
    schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
    location,
  };
}

function subresourcesOf(names: readonly string[]): Subresources {
  return { ...(names.includes("status") && { status: true }), ...(names.includes("scale") && { scale: {} }) };
}

function methodsOf({ subresources }: Resource, own: TypeId, components: Components): Method[] | undefined {
  const bodyOf = (schema: Schema | undefined): MethodType | undefined => {
    const type = idOf(schema);
    const component = type === undefined || type === own ? undefined : components.get(type);
    if (type === undefined || component === undefined) return undefined;
    const [kind] = component.value["x-kubernetes-group-version-kind"] ?? [];
    return { type, typeMeta: kind && { apiVersion: apiVersionOf(kind), kind: kind.kind } };
  };
  const methodFor = (subresource: string, verb: string, { request, reply }: Action): Method[] => {
    const result = bodyOf(reply);
    if (verb === "create" || verb === "update") {
      return [subresourceMethod(verb, subresource, { input: bodyOf(request), result })];
    }
    if (verb === "patch") return [subresourceMethod(verb, subresource, { result })];
    if (verb !== "get") return [];
    if (reply?.type === "string") return [subresourceMethod("stream", subresource)];
    // A subresource that returns the whole object adds nothing to `get`.
    return result === undefined ? [] : [subresourceMethod(verb, subresource, { result })];
  };
  const methods = [...subresources]
    .filter(([name]) => name !== "status" && name !== "scale")
    .flatMap(([name, actions]) => [...actions].flatMap(([verb, action]) => methodFor(name, verb, action)));
  return methods.length === 0 ? undefined : methods.toSorted((a, b) => compareText(a.name, b.name));
}

function idOf(schema: Schema | undefined): TypeId | undefined {
  const name = componentNameOf(schema?.$ref ?? schema?.allOf?.[0]?.$ref ?? "");
  return name === undefined ? undefined : typeIdOf(name);
}
