import { DNS_1035_LABEL, DNS_SUBDOMAIN } from "../../core/index.js";
import type { Problem } from "../common/diagnostics.js";

/** What each flag's value must look like. These values are printed into code and YAML, so nothing else may pass. */
const RULES = {
  domain: [DNS_SUBDOMAIN, "a DNS name in lower case", "example.com"],
  // Leaves room for the `-system` of its namespace.
  name: [
    /^[a-z](?:[a-z0-9-]{0,54}[a-z0-9])?$/,
    "at most 56 lower-case letters, digits and hyphens, from a letter",
    "farm-operator",
  ],
  group: [DNS_SUBDOMAIN, "a DNS name in lower case", "farm"],
  version: [/^v[1-9]\d{0,8}(?:(?:alpha|beta)[1-9]\d{0,8})?$/, "a Kubernetes version", "v1 or v1alpha1"],
  kind: [/^[A-Z][A-Za-z0-9]{0,58}$/, "at most 59 letters and digits, from a capital", "Manor"],
  plural: [DNS_1035_LABEL, "a DNS label in lower case", "manors"],
} as const;

export function checkName(flag: keyof typeof RULES, value: unknown): Problem | undefined {
  const [pattern, form, example] = RULES[flag];
  if (typeof value === "string" && pattern.test(value)) return undefined;
  const message =
    value === undefined ? `--${flag} is missing` : `--${flag} must be ${form}, not ${JSON.stringify(value)}`;
  return { message, fix: `give one such as --${flag} ${example}` };
}

/** A project's name from its folder's. */
export function nameFrom(folderName: string): string {
  const words = folderName.toLowerCase().replaceAll(/[^a-z0-9]+/g, "-");
  return (
    words
      .replace(/^[^a-z]+/, "")
      .slice(0, 56)
      .replace(/-$/, "") || "operator"
  );
}

/** Windows cannot hold a file named after a device, whatever follows the first dot. */
export function fileStemOf(kind: string): string {
  return kind.toLowerCase().replace(/^(?:con|prn|aux|nul|com\d|lpt\d)$/, "$&_");
}
