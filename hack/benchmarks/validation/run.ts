// What a validator takes for an everyday object with CEL rules, and how soon it stops a runaway rule.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { KindDescriptor } from "../../../src/runtime/public.js";
import type * as Cel from "../../../src/schema/cel/index.js";
import type * as Validation from "../../../src/schema/public.js";
import { generateSchemas } from "../../../test/support/corpus.js";
import { corpus } from "../../../test/support/paths.js";
import { type Comparison, median, ROOT, type SuiteOptions } from "../shared/index.js";
import { MANY_RULES, RUNAWAY_SPEC, RUNAWAYS, schemaWithRules } from "./runaways.js";

const GATEWAY_CRDS = join(corpus, "gateway-api/crds");

const built = (name: string): Promise<unknown> => import(pathToFileURL(join(ROOT, `dist/${name}.js`)).href);
const { SchemaTable, validatorFor } = (await built("validation")) as typeof Validation;
const { engine } = (await built("cel")) as typeof Cel;

function cpuMs(action: () => void): number {
  const before = process.cpuUsage();
  action();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function gateway(): object {
  const listeners = Array.from({ length: 8 }, (_, index) => ({
    name: `https-${index}`,
    protocol: "HTTPS",
    port: 443,
    hostname: `shop-${index}.example.com`,
    tls: { certificateRefs: [{ name: `shop-${index}` }] },
    allowedRoutes: { namespaces: { from: "All" } },
  }));
  const spec = { gatewayClassName: "edge", addresses: [{ value: "192.0.2.1" }], listeners };
  return { apiVersion: "gateway.networking.k8s.io/v1", kind: "Gateway", metadata: { name: "edge" }, spec };
}

async function measureGateway(rounds: number): Promise<Comparison[]> {
  const schemas = await generateSchemas([GATEWAY_CRDS]);
  const schema = schemas.find(
    ({ descriptor }) => descriptor.kind === "Gateway" && descriptor.version === "v1",
  )!;
  const [validate, object] = [validatorFor(schema), gateway()];
  const CALLS = 1000;
  return Object.entries({ create: {}, update: { old: gateway() } }).map(([verb, options]) => {
    const batch = (): void => {
      for (let call = 0; call < CALLS; call++) {
        const { valid, celEvaluated } = validate(object, options);
        if (!valid || !celEvaluated) throw new Error("the Gateway was not judged valid");
      }
    };
    const kgen = median(Array.from({ length: rounds }, () => cpuMs(batch) / CALLS));
    const measure = `A Gateway with 8 listeners, ${verb}, CPU time`;
    return { measure, unit: "ms", kgen };
  });
}

function timeToStop(name: string, rules: string[]): number {
  const descriptor = { apiVersion: "a.b/v1", kind: "A", subresources: {} } as KindDescriptor;
  const table = new SchemaTable([["A", JSON.stringify(schemaWithRules(...rules))]], engine);
  const validate = validatorFor(table.kind(descriptor, "A"));
  const time = cpuMs(() => {
    const { faults } = validate({
      apiVersion: "a.b/v1",
      kind: "A",
      metadata: { name: "a" },
      spec: RUNAWAY_SPEC,
    });
    if (!faults.at(-1)?.message.includes("no further validation rules"))
      throw new Error(`${name} was not stopped`);
  });
  console.error(`${name}: ${Math.round(time)} ms`);
  return time;
}

export async function run({ rounds = 5 }: SuiteOptions): Promise<Comparison[]> {
  if (!existsSync(GATEWAY_CRDS)) console.error(`The Gateway is left out, since there is no ${GATEWAY_CRDS}`);
  const everyday = existsSync(GATEWAY_CRDS) ? await measureGateway(rounds) : [];
  const times = [
    ...Object.entries(RUNAWAYS).map(([name, rule]) => timeToStop(name, [rule])),
    timeToStop("many rules", MANY_RULES),
  ];
  const measure = `The slowest of ${times.length} runaway rules to stop, CPU time`;
  return [...everyday, { measure, unit: "ms", kgen: Math.max(...times) }];
}
