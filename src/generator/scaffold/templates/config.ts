import type { Operator } from "../project.js";

export function kgenConfig(name: string, domain: string): string {
  const operator = { name, namespace: `${name}-system` };
  return `import { existsSync, readdirSync } from "node:fs";
import type { Config } from "kgen";

// There is no such folder until the first \`kgen create api\`.
const apis = existsSync(new URL("api", import.meta.url)) ? ["api/..."] : [];

// The kinds that have a converter: src/webhooks/<group>/<kind>-<version>-conversion.webhook.ts.
const webhooks = readdirSync(new URL("src/webhooks", import.meta.url), { recursive: true, encoding: "utf8" });
const converted = webhooks.flatMap((file) => {
  const [, group, kind] = /^(.+)[\\\\/](\\w+)-\\w+-conversion\\.webhook\\.ts$/.exec(file) ?? [];
  return kind === undefined ? [] : \`\${group}.${domain}/\${kind}\`;
});

const crd = {
  inputs: apis,
  output: "config/crd",
  kustomization: true,
  conversionKinds: converted,
  conversionService: "${webhookNameOf(operator)}",
  injectCaFrom: "${webhookNameOf(operator)}",
};

export default {
  crd: apis.length > 0 ? [crd] : [],
  clientset: [{ inputs: apis, builtin: ["apps/v1", "core/v1"], output: "src/gen" }],
  rbac: [
    {
      inputs: ["src"],
      output: "config/rbac",
      roleName: "${name}",
      serviceAccount: "${operator.namespace}/${name}",
    },
  ],
${webhookTargets(operator)}
} satisfies Config;
`;
}

function webhookTargets(operator: Operator): string {
  return `  webhook: [
    {
      inputs: ["src"],
      output: "config/webhook",
      kustomization: true,
      configurationName: "${operator.name}",
      service: "${webhookNameOf(operator)}",
      injectCaFrom: "${webhookNameOf(operator)}",
    },
  ],`;
}

/** Of both the Service and the Certificate. */
function webhookNameOf({ namespace }: Operator): string {
  return `${namespace}/webhook`;
}
