import { DNS_1035_LABEL, DNS_SUBDOMAIN } from "../../../core/index.js";
import type { ValuePath } from "../documents/parse.js";
import { HELM_FIX } from "../documents/helm-fix.js";
import { type Checker, describePath } from "./checker.js";

/** The server's own rules. They also keep these names safe as folders, files and URL segments. */
const RULES = {
  group: {
    pattern: new RegExp(`^(?=.*\\.)${DNS_SUBDOMAIN.source}`),
    fix: "use a lower-case domain name with at least one dot, such as farm.example.com",
  },
  label: {
    pattern: DNS_1035_LABEL,
    fix: "use up to 63 lower-case letters, digits and dashes, starting with a letter",
  },
  kind: {
    pattern: new RegExp(DNS_1035_LABEL, "i"),
    fix: "use up to 63 letters, digits and dashes, starting with a letter",
  },
};

export function checkName(
  checker: Checker,
  path: ValuePath,
  name: string | undefined,
  rule: keyof typeof RULES,
): void {
  if (name === undefined || RULES[rule].pattern.test(name)) return;
  const subject = `${describePath(path)} is ${JSON.stringify(name.slice(0, 300))}`;
  if (name.includes("{{")) checker.error(path, `${subject}, an unrendered Helm or Go template`, HELM_FIX);
  else checker.error(path, `${subject}, which Kubernetes does not allow`, RULES[rule].fix);
}
