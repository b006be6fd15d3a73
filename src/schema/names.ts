import { DNS_LABEL, DNS_SUBDOMAIN } from "../core/index.js";
import { isAtLeast, type KubernetesVersion } from "./kubernetes-version.js";

/** Says what is wrong with a name, or nothing. */
export type NameRule = (name: string) => string | undefined;

function isLabelWord(text: string): boolean {
  return text.length <= 63 && /^[A-Za-z\d](?:[\w.-]*[A-Za-z\d])?$/.test(text);
}

const WORD = "at most 63 letters, digits, '-', '_' or '.', starting and ending with a letter or digit";

export const subdomainRule: NameRule = (name) =>
  DNS_SUBDOMAIN.test(name)
    ? undefined
    : "must be a lowercase RFC 1123 subdomain: at most 253 letters, digits, '-' or '.', each part starting and ending with a letter or digit";

export const labelRule: NameRule = (name) =>
  DNS_LABEL.test(name)
    ? undefined
    : "must be a lowercase RFC 1123 label: at most 63 letters, digits or '-', starting and ending with a letter or digit";

export const letterLabelRule: NameRule = (name) =>
  labelRule(name) ?? (/^[a-z]/.test(name) ? undefined : "must start with a letter");

export const pathSegmentRule: NameRule = (name) =>
  /^\.\.?$|[/%]/.test(name) ? "may not be '.' or '..', or contain '/' or '%'" : undefined;

/** For the keys of labels and annotations, and for finalizers. */
export const qualifiedNameRule: NameRule = (name) => {
  const slash = name.indexOf("/");
  const isValid =
    isLabelWord(name.slice(slash + 1)) && (slash < 0 || DNS_SUBDOMAIN.test(name.slice(0, slash)));
  return isValid ? undefined : `must be ${WORD}, after an optional DNS subdomain and '/'`;
};

export const labelValueRule: NameRule = (value) =>
  value === "" || isLabelWord(value) ? undefined : `a label's value must be empty, or ${WORD}`;

/** The rule for the names of one kind's objects. */
export function nameRuleOf(
  { group, kind, builtin }: { group: string; kind: string; builtin?: boolean },
  kubernetes: KubernetesVersion,
): NameRule {
  if (!builtin) return subdomainRule;
  if (group === "") {
    if (kind === "Service") return isAtLeast(kubernetes, "1.36") ? labelRule : letterLabelRule;
    if (kind === "Namespace") return labelRule;
    return kind === "Event" ? pathSegmentRule : subdomainRule;
  }
  if (kind === "StatefulSet") return labelRule;
  const isFreeForm = ["rbac.authorization.k8s.io", "certificates.k8s.io", "apiregistration.k8s.io", "policy"];
  return isFreeForm.includes(group) || kind === "IPAddress" ? pathSegmentRule : subdomainRule;
}

const SUFFIX_LENGTH = 5;
const LONGEST_GENERATED_NAME = 63;

/** What the server makes of `generateName`. */
export function generatedName(prefix: string, nextCharacter: () => string): string {
  const suffix = Array.from({ length: SUFFIX_LENGTH }, nextCharacter).join("");
  return prefix.slice(0, LONGEST_GENERATED_NAME - SUFFIX_LENGTH) + suffix;
}
