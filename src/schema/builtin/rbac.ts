import { type Fault, invalid, isEmpty, required, unsupported } from "../../core/index.js";
import { subdomainRule } from "../names.js";
import {
  checkNameIfSet,
  checkOneOf,
  checkUnchanged,
  faultIf,
  type Item,
  itemsOf,
  type KindRules,
} from "./checks.js";
import { valueAt } from "./objects.js";

const GROUP = "rbac.authorization.k8s.io";

export const ROLE: KindRules = {
  check: (role) => itemsOf(role, "", "rules").flatMap((rule) => checkRule(rule, role.kind === "Role")),
};

function checkRule([at, rule]: Item, isNamespaced: boolean): Fault[] {
  const { nonResourceURLs: urls, apiGroups, resources, resourceNames } = rule;
  const needed = urls ? ["verbs"] : ["verbs", "apiGroups", "resources"];
  return [
    ...needed.filter((key) => isEmpty(rule[key])).map((key) => required(`${at}.${key}`)),
    ...faultIf(
      urls && (isNamespaced || apiGroups || resources || resourceNames),
      invalid(`${at}.nonResourceURLs`, urls, "may only be in a ClusterRole's rule that names no resources"),
    ),
  ];
}

export const BINDING: KindRules = {
  check(binding, old) {
    const isNamespaced = binding.kind === "RoleBinding";
    const roles = isNamespaced ? ["Role", "ClusterRole"] : ["ClusterRole"];
    return [
      ...checkUnchanged(binding, old, ["roleRef"]),
      ...checkOneOf("roleRef.apiGroup", valueAt(binding, "roleRef.apiGroup"), [GROUP]),
      ...checkOneOf("roleRef.kind", valueAt(binding, "roleRef.kind"), roles),
      ...itemsOf(binding, "", "subjects").flatMap((subject) => checkSubject(subject, isNamespaced)),
    ];
  },
};

function checkSubject([at, { kind, name, namespace, apiGroup = "" }]: Item, isNamespaced: boolean): Fault[] {
  const isAccount = kind === "ServiceAccount";
  const group = isAccount ? "" : GROUP;
  return [
    ...checkOneOf(`${at}.kind`, kind, ["ServiceAccount", "User", "Group"]),
    ...faultIf(apiGroup !== group, unsupported(`${at}.apiGroup`, apiGroup, [group])),
    ...(isAccount ? checkNameIfSet(`${at}.name`, name, subdomainRule) : []),
    ...faultIf(isAccount && !isNamespaced && !namespace, required(`${at}.namespace`)),
  ];
}
