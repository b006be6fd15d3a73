import type { Permission } from "../sources/rbac/rules.js";
import { sortedGroups } from "../../core/index.js";
import { toYaml } from "./crd/yaml.js";
import type { GeneratedFile } from "./options.js";

const GROUP = "rbac.authorization.k8s.io";

export interface RbacOptions {
  header: string;
  roleName: string;
  /** If given, every role is bound to it. */
  serviceAccount?: { namespace: string; name: string } | undefined;
}

interface Rule {
  apiGroups: string[];
  nonResourceURLs: string[];
  resourceNames: string[];
  resources: string[];
  verbs: string[];
}

interface Role {
  kind: "ClusterRole" | "Role";
  metadata: { name: string; namespace?: string };
  rules: Partial<Rule>[];
}

/** The roles that grant exactly the permissions, whatever their order, and their bindings. */
export function emitRbac(permissions: readonly Permission[], options: RbacOptions): GeneratedFile[] {
  const { header, roleName, serviceAccount } = options;
  const roles = rolesOf(permissions, roleName);
  const file = (path: string, objects: readonly object[]): GeneratedFile => ({
    path,
    text:
      header + objects.map((object) => `---\n${toYaml({ apiVersion: `${GROUP}/v1`, ...object })}`).join(""),
  });
  if (serviceAccount === undefined) return [file("role.yaml", roles)];
  const bindings = roles.map(({ kind, metadata }) => ({
    kind: `${kind}Binding`,
    metadata,
    roleRef: { apiGroup: GROUP, kind, name: metadata.name },
    subjects: [{ kind: "ServiceAccount", name: serviceAccount.name, namespace: serviceAccount.namespace }],
  }));
  return [file("role.yaml", roles), file("role_binding.yaml", bindings)];
}

function rolesOf(permissions: readonly Permission[], defaultName: string): Role[] {
  const byRole = sortedGroups(
    permissions,
    ({ namespace = "", roleName = defaultName }) => `${namespace} ${roleName}`,
  );
  return byRole.map(([, members]) => {
    const [{ namespace, roleName: name = defaultName }] = members;
    const rules = rulesOf(members);
    if (namespace === undefined) return { kind: "ClusterRole", metadata: { name }, rules };
    return { kind: "Role", metadata: { name, namespace }, rules };
  });
}

function rulesOf(permissions: readonly Permission[]): Partial<Rule>[] {
  let rules = permissions.flatMap(smallestRules);
  // Rules that differ in one list alone grant together just what their union does.
  for (const list of ["verbs", "resources", "apiGroups", "nonResourceURLs"] as const) {
    rules = sortedGroups(rules, (rule) => keyOf({ ...rule, [list]: [] })).map(([, alike]) => ({
      ...alike[0],
      [list]: sortedSet(
        alike.flatMap((rule) => rule[list]),
        list === "verbs",
      ),
    }));
  }
  return sortedGroups(rules, keyOf).map(([, [rule]]) =>
    Object.fromEntries(Object.entries(rule).filter(([, values]) => (values as string[]).length > 0)),
  );
}

function smallestRules({ groups, resources, resourceNames, urls, verbs }: Permission): Rule[] {
  const base = {
    apiGroups: [],
    nonResourceURLs: [],
    resourceNames: sortedSet(resourceNames),
    resources: [],
    verbs,
  };
  return [
    ...urls.map((url) => ({ ...base, nonResourceURLs: [url] })),
    ...groups.flatMap((group) =>
      resources.map((resource) => ({ ...base, apiGroups: [group], resources: [resource] })),
    ),
  ];
}

function keyOf({ apiGroups, resources, resourceNames, nonResourceURLs, verbs }: Rule): string {
  return [apiGroups, resources, resourceNames, nonResourceURLs, verbs]
    .map((list) => list.join("\u0001"))
    .join("\0");
}

function sortedSet(values: readonly string[], starCoversAll = false): string[] {
  return starCoversAll && values.includes("*") ? ["*"] : [...new Set(values)].sort();
}
