// One `+kubebuilder:webhook` marker → its entry in a webhook configuration.
import { closest } from "../../common/suggest.js";
import type { ServiceReference, Webhook } from "./webhook.js";
import { DNS_PART, type JsonObject } from "../../../core/index.js";
import { apiGroupsOf, type Arguments, argumentsOf } from "../code/arguments.js";
import { MarkerSyntaxError } from "../markers/grammar.js";
import { applyPatch } from "./patch.js";

const ARGUMENTS = {
  name: "string",
  mutating: "boolean",
  groups: "strings",
  versions: "strings",
  resources: "strings",
  verbs: "strings",
  failurePolicy: "string",
  sideEffects: "string",
  admissionReviewVersions: "strings",
  path: "string",
  url: "string",
  serviceName: "string",
  serviceNamespace: "string",
  servicePort: "integer",
  matchPolicy: "string",
  reinvocationPolicy: "string",
  timeoutSeconds: "integer",
  webhookVersions: "strings",
  patch: "string",
} as const;

type Given = Arguments<typeof ARGUMENTS>;

/** In the server's spelling. A marker may write them in any case. */
const CHOICES = {
  verbs: ["CREATE", "UPDATE", "DELETE", "CONNECT", "*"],
  failurePolicy: ["Fail", "Ignore"],
  sideEffects: ["None", "NoneOnDryRun"],
  matchPolicy: ["Exact", "Equivalent"],
  reinvocationPolicy: ["Never", "IfNeeded"],
  webhookVersions: ["v1"],
} as const;

const WEBHOOK_NAME = new RegExp(`^(?=.{1,253}$)${DNS_PART}(?:\\.${DNS_PART}){2,}$`);
const SERVICE_PATH = new RegExp(`^(?=/)(?:/${DNS_PART}(?:\\.${DNS_PART})*)*/?$`);

/** Throws `MarkerSyntaxError`, also for what the API server would refuse. */
export function parseWebhookMarker(text: string, service: ServiceReference): Webhook {
  const given = argumentsOf(text, ARGUMENTS);
  const [name, mutating] = [required(given, "name"), required(given, "mutating")];
  if (!WEBHOOK_NAME.test(name)) {
    throw new MarkerSyntaxError(`name must be a lower-case domain of three or more parts, not "${name}"`);
  }
  for (const version of given.webhookVersions ?? []) choose("webhookVersions", version);
  const { matchPolicy, reinvocationPolicy } = given;
  if (reinvocationPolicy && !mutating) {
    throw new MarkerSyntaxError("reinvocationPolicy is for mutating webhooks only");
  }
  const entry = {
    name,
    rules: [ruleOf(given)],
    clientConfig: clientConfigOf(given, service),
    failurePolicy: choose("failurePolicy", required(given, "failurePolicy")),
    sideEffects: choose("sideEffects", required(given, "sideEffects")),
    admissionReviewVersions: reviewVersionsOf(given),
    matchPolicy: matchPolicy ? choose("matchPolicy", matchPolicy) : undefined,
    reinvocationPolicy: reinvocationPolicy ? choose("reinvocationPolicy", reinvocationPolicy) : undefined,
    timeoutSeconds: within("timeoutSeconds", given.timeoutSeconds || undefined, 30),
  };
  return { name, mutating, entry: given.patch ? applyPatch(entry, given.patch, mutating) : entry };
}

function ruleOf(given: Given): JsonObject {
  const verbs = required(given, "verbs").map((verb) => choose("verbs", verb));
  return {
    apiGroups: starAlone("groups", apiGroupsOf(given.groups ?? missing("groups"))),
    apiVersions: starAlone("versions", required(given, "versions")),
    operations: starAlone("verbs", verbs),
    resources: required(given, "resources"),
  };
}

function clientConfigOf(given: Given, service: ServiceReference): JsonObject {
  const { path, url } = given;
  if (Boolean(path) === Boolean(url)) throw new MarkerSyntaxError("exactly one of path and url is needed");
  if (url) {
    if (/^https:\/\/[^/@?#]+(?:\/[^?#]*)?$/.test(url)) return { url };
    throw new MarkerSyntaxError(`url must start with https:// and have no user, query or fragment: "${url}"`);
  }
  if (!SERVICE_PATH.test(path ?? "")) {
    throw new MarkerSyntaxError(
      `path must start with a slash and hold only a-z, 0-9, hyphens, dots and slashes, not "${path}"`,
    );
  }
  return {
    service: {
      name: given.serviceName || service.name,
      namespace: given.serviceNamespace || service.namespace,
      port: within("servicePort", given.servicePort ?? service.port, 65_535),
      path,
    },
  };
}

function reviewVersionsOf(given: Given): string[] {
  const versions = required(given, "admissionReviewVersions");
  if (versions.includes("v1") || versions.includes("v1beta1")) return versions;
  throw new MarkerSyntaxError("admissionReviewVersions must include v1 or v1beta1");
}

function required<Name extends keyof Given>(given: Given, name: Name): NonNullable<Given[Name]> {
  const value = given[name];
  const isBlank = value === "" || (Array.isArray(value) && value.length === 0);
  return value === undefined || isBlank ? missing(name) : value;
}

function missing(name: string): never {
  throw new MarkerSyntaxError(`${name} is missing`);
}

function choose(name: keyof typeof CHOICES, value: string): string {
  const choices: readonly string[] = CHOICES[name];
  const choice = choices.find((candidate) => candidate.toLowerCase() === value.toLowerCase());
  if (choice !== undefined) return choice;
  const guess = name === "verbs" && /^(?:patch|apply)$/i.test(value) ? "UPDATE" : closest(value, choices);
  throw new MarkerSyntaxError(
    `${name} takes ${choices.join(", ")}, not "${value}"${guess ? `; did you mean ${guess}?` : ""}`,
  );
}

function within(name: string, value: number | undefined, most: number): number | undefined {
  if (value === undefined || (value >= 1 && value <= most)) return value;
  throw new MarkerSyntaxError(`${name} must be from 1 to ${most}, not ${value}`);
}

function starAlone(name: string, values: string[]): string[] {
  if (values.length === 1 || !values.includes("*")) return values;
  throw new MarkerSyntaxError(`${name} has *, which must stand alone`);
}
