import type { GroupVersion, Schema } from "../model.js";
import type { Body, GroupVersionKind, OpenApiDocument, Operation, PathItem } from "./document.js";

/** One operation on a resource or subresource. Schemas are as the document has them. */
export interface Action {
  kind: GroupVersionKind | undefined;
  request: Schema | undefined;
  reply: Schema | undefined;
  contentTypes: string[];
}

/** By the verb that discovery would list. */
type Actions = Map<string, Action>;

export interface Resource extends GroupVersion {
  plural: string;
  namespaced: boolean;
  actions: Actions;
  subresources: Map<string, Actions>;
}

interface Route extends GroupVersion {
  plural: string;
  namespaced: boolean;
  named: boolean;
  subresource: string | undefined;
}

const ROUTE =
  /^\/(?:api|apis\/([^/]+))\/([^/]+)(\/namespaces\/\{namespace\})?\/([^/{]+)(?:(\/\{name\})(?:\/([^/{]+))?)?$/;

const VERBS_ON_COLLECTION = { get: "list", post: "create", delete: "deletecollection" } as const;
const VERBS_ON_OBJECT = {
  get: "get",
  post: "create",
  put: "update",
  patch: "patch",
  delete: "delete",
} as const;

/** What the document's paths say that the server serves. */
export function resourcesOf({ paths = {} }: OpenApiDocument): Resource[] {
  const resources = new Map<string, Resource>();
  for (const [path, item] of Object.entries(paths)) {
    const route = parseRoute(path);
    if (route === undefined) continue;
    const { group, version, plural, namespaced, subresource } = route;
    const key = `${group}/${version}/${plural}`;
    const resource = resources.get(key) ?? {
      group,
      version,
      plural,
      namespaced,
      actions: new Map(),
      subresources: new Map(),
    };
    resources.set(key, resource);
    // A namespaced resource also has a path that lists across namespaces.
    resource.namespaced ||= namespaced;
    const actions = actionsOf(item, route);
    if (subresource !== undefined) resource.subresources.set(subresource, actions);
    else for (const [verb, action] of actions) resource.actions.set(verb, action);
  }
  return [...resources.values()].filter(({ actions }) => actions.size > 0);
}

/**
 * Every list has a `watch` parameter, even where watching fails. Go servers add a `/watch/` path where it
 * works; custom resources have no such path, but can always be written and watched.
 */
export function verbsOf(
  { group, version, plural, actions }: Resource,
  { paths = {} }: OpenApiDocument,
): string[] {
  const root = group === "" ? "/api" : `/apis/${group}`;
  const watchable = actions.has("update") || `${root}/${version}/watch/${plural}` in paths;
  return [...actions.keys(), ...(watchable && actions.has("list") ? ["watch"] : [])];
}

function parseRoute(path: string): Route | undefined {
  const [, group = "", version, namespace, plural, name, subresource] = ROUTE.exec(path) ?? [];
  if (version === undefined || plural === undefined || plural === "watch") return undefined;
  return {
    group,
    version,
    plural,
    subresource,
    namespaced: namespace !== undefined,
    named: name !== undefined,
  };
}

function actionsOf(item: PathItem, { named }: Route): Actions {
  const actions: Actions = new Map();
  for (const [method, verb] of Object.entries(named ? VERBS_ON_OBJECT : VERBS_ON_COLLECTION)) {
    const operation = item[method as keyof typeof VERBS_ON_OBJECT];
    // exec, attach, portforward and proxy are tunnels, not JSON.
    if (operation === undefined || operation["x-kubernetes-action"] === "connect") continue;
    actions.set(verb, actionOf(operation));
  }
  return actions;
}

function actionOf(operation: Operation): Action {
  const { requestBody, responses } = operation;
  return {
    kind: operation["x-kubernetes-group-version-kind"],
    request: schemaOf(requestBody),
    reply: schemaOf(responses?.["200"] ?? responses?.["201"]),
    contentTypes: Object.keys(requestBody?.content ?? {}),
  };
}

function schemaOf(body: Body | undefined): Schema | undefined {
  const content = body?.content ?? {};
  return (content["application/json"] ?? Object.values(content)[0])?.schema;
}
