import { expect, test } from "vitest";
import { compileSnippets } from "../support/compile.js";
import { scratch } from "../support/generate.js";

const gen = "../../generated-samples/operator/gen";
const prelude = `
import { anyOf, labelsChanged, type Manager, type Reconciler } from "kgen/controller";
import type { Transport } from "kgen/runtime";
import { Deployment, type DeploymentTypes } from "${gen}/apps/v1/index.js";
import { Service } from "${gen}/core/v1/index.js";
import { Manor, type ManorTypes } from "${gen}/farm.example.com/v1/index.js";
declare const manager: Manager;
declare const maybe: boolean;
declare const transport: Transport;
const start = manager.controller().for(Manor);
const trimmed = start.owns(Deployment, { metadataOnly: true });`;

/** Each compiles with \`metadata\` in place of FIELD, and not with \`spec\`. */
const metadataOnly = [
  "start.watches(Service, (service) => void service.FIELD, { metadataOnly: true });",
  "start.watches(Service, (service) => void service.FIELD, { metadataOnly: maybe, transport, optional: true });",
  "start.watches(Service, () => [], { predicate: ({ object }) => Boolean(object.FIELD), metadataOnly: true });",
  "start.owns(Service, { metadataOnly: true, predicate: anyOf(labelsChanged, ({ object }) => Boolean(object.FIELD)) });",
  "start.owns(Service, { metadataOnly: true, transform: (service) => void service.FIELD });",
  "trimmed.reconcile((_, { lister }) => void lister(Deployment).get('a', 'b')?.FIELD);",
  "trimmed.owns(Deployment).reconcile((_, { lister }) => void lister(Deployment, { transport }).list()[0]?.FIELD);",
  "trimmed.owns(Service, { metadataOnly: true }).finalize('a/b', (_, { lister }) => void lister(Deployment).list()[0]?.FIELD);",
  "trimmed.whenGone((_, { lister }) => void lister(Deployment).list()[0]?.FIELD);",
  "const apart: Reconciler<ManorTypes, DeploymentTypes> = (_, { lister }) => void lister(Deployment).list()[0]?.FIELD; trimmed.reconcile(apart);",
  "manager.controller().for(Manor, { metadataOnly: true }).reconcile((manor) => void manor.FIELD);",
  "manager.controller().for(Manor, { metadataOnly: true }).reconcile((_, { lister }) => void lister(Manor).list()[0]?.FIELD);",
];

const whole = [
  "const apart: Reconciler<ManorTypes> = () => {}; start.owns(Service).reconcile(apart);",
  "trimmed.watches(Service, (service) => void service.spec, { metadataOnly: false, predicate: ({ object }) => Boolean(object.spec) });",
  "trimmed.owns(Service).reconcile((manor, { lister }) => void [manor.spec, lister(Service).list()[0]?.spec]);",
  "trimmed.owns(Deployment).reconcile((_, { lister }) => void lister(Deployment, { metadataOnly: false }).list()[0]?.spec);",
  "trimmed.reconcile(async (_, { apply }) => void (await apply(Deployment, { metadata: { name: 'a' } }, { owner: false })).spec);",
  "trimmed.reconcile((_, { lister, controls, isInstalled }) => void [isInstalled(Service), lister(Deployment).list().filter(controls)]);",
];

const mistakes = [
  "const apart: Reconciler<ManorTypes> = () => {}; trimmed.reconcile(apart);",
  "start.owns(Service, { transport });",
  "manager.controller().for(Manor, { metadataOnly: true }).reconcile((_, { applyStatus }) => applyStatus({}));",
];

test("a metadata-only source shows the compiler nothing but metadata", async () => {
  const reading = (field: string) => metadataOnly.map((code) => code.replace("FIELD", field));
  const all = [...reading("metadata"), ...reading("spec"), ...whole, ...mistakes];
  const errors = await compileSnippets(
    scratch(),
    prelude,
    Object.fromEntries(all.map((code) => [code, code])),
    { compilerOptions: { types: ["node"], skipLibCheck: true } },
  );
  for (const code of [...reading("metadata"), ...whole]) expect(errors[code], code).toEqual([]);
  for (const code of reading("spec")) expect(errors[code]!.join(), code).toContain("'spec' does not exist");
  for (const code of mistakes) expect(errors[code], code).not.toEqual([]);
});
