import type { Problem } from "../../common/diagnostics.js";
import type { Permission } from "./rules.js";
import { apiGroupsOf, argumentsOf } from "../code/arguments.js";
import { MarkerSyntaxError } from "../markers/grammar.js";
import { slipFor } from "../markers/spelling.js";

export const RBAC_MARKER = "+kubebuilder:rbac";

const ARGUMENTS = {
  groups: "strings",
  resources: "strings",
  resourceNames: "strings",
  verbs: "strings",
  urls: "strings",
  namespace: "string",
  roleName: "string",
} as const;
const USUAL_VERBS = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];
const IMPERSONATION_MODES = ["user-info", "serviceaccount", "arbitrary-node", "associated-node"];
const OTHER_VERBS = [
  "*",
  "use",
  "bind",
  "escalate",
  "impersonate",
  "approve",
  "sign",
  "attest",
  "proxy",
  "unsafe-delete-ignore-read-errors",
  "request-serviceaccounts-token-audience",
  "request-serviceaccounts-podcertificate-signer",
  ...IMPERSONATION_MODES.map((mode) => `impersonate:${mode}`),
];
/** Constrained impersonation and DRA's status updates put these before another verb. */
const VERB_PREFIX = new RegExp(
  `^(?:impersonate-on:(?:${IMPERSONATION_MODES.join("|")})|associated-node|arbitrary-node):`,
);
const EXAMPLE = `write it as ${RBAC_MARKER}:groups=apps,resources=deployments,verbs=get;list`;

export interface ParsedMarker {
  permission?: Permission;
  error?: Problem;
  warnings?: Problem[];
}

/** `text` is the whole marker, from its plus. */
export function parseRbacMarker(text: string): ParsedMarker {
  try {
    const permission = permissionOf(text);
    const fault = faultOf(permission);
    if (fault !== undefined) throw new MarkerSyntaxError(fault);
    const unknown = permission.urls.length > 0 ? [] : permission.verbs.flatMap(doubtAbout);
    const error = unknown.find(({ fix }) => fix !== undefined);
    return error === undefined ? { permission, warnings: unknown } : { error };
  } catch (error) {
    if (!(error instanceof MarkerSyntaxError)) throw error;
    return { error: { message: `${RBAC_MARKER}: ${error.message}`, fix: EXAMPLE } };
  }
}

function permissionOf(text: string): Permission {
  const given = argumentsOf(text, ARGUMENTS);
  const { resources = [], resourceNames = [], urls = [], verbs = [] } = given;
  return {
    groups: apiGroupsOf(given.groups),
    resources,
    resourceNames,
    urls,
    verbs,
    namespace: given.namespace || undefined,
    roleName: given.roleName || undefined,
  };
}

/** What the API server would refuse, or what could never match a request. */
function faultOf({
  groups,
  resources,
  resourceNames,
  urls,
  verbs,
  namespace,
}: Permission): string | undefined {
  if (verbs.length === 0) return "verbs is missing";
  const spaced = [...groups, ...resources, ...verbs].find((word) => /\s/.test(word));
  if (spaced !== undefined) return `"${spaced}" holds a space; separate a list's items with semicolons`;
  if (urls.length > 0) {
    if (groups.length + resources.length + resourceNames.length > 0)
      return "urls and resources need a marker each";
    return namespace === undefined ? undefined : "urls belong to no namespace";
  }
  if (resources.length === 0) return "resources or urls is missing";
  return groups.length === 0 ? 'groups is missing; the core group is "" or core' : undefined;
}

/** It has a fix only if it is a slip, since an aggregated API may check verbs of its own. */
function doubtAbout(written: string): Problem[] {
  const prefix = VERB_PREFIX.exec(written)?.[0] ?? "";
  const verb = written.slice(prefix.length);
  if (USUAL_VERBS.includes(verb) || OTHER_VERBS.includes(verb)) return [];
  const guess =
    verb === "apply"
      ? "patch"
      : slipFor(verb, [...USUAL_VERBS, ...OTHER_VERBS.slice(1)], verb.length < 6 ? 1 : 2);
  return [
    {
      message: `${RBAC_MARKER}: Kubernetes has no verb "${written}"`,
      fix: guess && `did you mean ${prefix}${guess}?`,
    },
  ];
}
