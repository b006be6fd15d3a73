// `kgen validate` on 10,000 manifests and on ten times as many: half built-in kinds, half a kind with CEL rules.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  type Comparison,
  measureProcess,
  median,
  ROOT,
  type SuiteOptions,
  takeTurns,
} from "../shared/index.js";

const COUNT = 10_000;
/** One custom object in this many breaks a rule, so that finding lines is timed too. */
const FAULT_EVERY = 10;

const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: sheds.farm.example.com }
spec:
  group: farm.example.com
  scope: Namespaced
  names: { kind: Shed, plural: sheds }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - rule: self.min <= self.max
                - rule: self.doors.all(a, self.doors.exists_one(b, a.name == b.name))
              properties:
                min: { type: integer }
                max: { type: integer }
                doors:
                  type: array
                  maxItems: 16
                  items:
                    type: object
                    properties:
                      name: { type: string, maxLength: 40, x-kubernetes-validations: [{ rule: "self.matches('^[a-z0-9-]+$')" }] }
`;

function manifest(index: number): string {
  const metadata = `metadata:\n  name: app-${index}\n  namespace: team-${index % 50}\n`;
  if (index % 2 === 1) {
    const max = index % (2 * FAULT_EVERY) === 1 ? 0 : index + 1;
    const doors = [1, 2, 3].map((door) => `    - name: door-${index}-${door}\n`).join("");
    return `apiVersion: farm.example.com/v1\nkind: Shed\n${metadata}spec:\n  min: ${index}\n  max: ${max}\n  doors:\n${doors}`;
  }
  return `apiVersion: apps/v1
kind: Deployment
${metadata}spec:
  replicas: ${index % 7}
  selector:
    matchLabels: { app: app-${index} }
  template:
    metadata:
      labels: { app: app-${index} }
    spec:
      containers:
        - name: app
          image: example.com/app:${index}
          ports:
            - containerPort: ${1024 + (index % 9000)}
          env:
            - name: ID
              value: "${index}"
`;
}

export async function run({ rounds = 3 }: SuiteOptions): Promise<Comparison[]> {
  const cwd = mkdtempSync(join(tmpdir(), "kgen-bench-validate-"));
  const contender = (count: number): (() => Promise<number>) => {
    writeFileSync(
      join(cwd, `${count}.yaml`),
      Array.from({ length: count }, (_, index) => manifest(index)).join("---\n"),
    );
    const command = [
      process.execPath,
      join(ROOT, "dist/kgen.cjs"),
      "validate",
      `${count}.yaml`,
      "-s",
      "crd.yaml",
      "--json",
    ];
    return async () => {
      const { wallMs, stdout } = await measureProcess("bash", ["-c", '"$@"; [ $? = 1 ]', "-", ...command], {
        cwd,
      });
      const { valid, invalid } = (JSON.parse(stdout) as { summary: { valid: number; invalid: number } })
        .summary;
      if (invalid !== count / 2 / FAULT_EVERY || valid + invalid !== count)
        throw new Error(`of ${count} manifests, ${valid} were valid and ${invalid} invalid`);
      return wallMs;
    };
  };
  try {
    writeFileSync(join(cwd, "crd.yaml"), CRD);
    const times = await takeTurns(rounds, { few: contender(COUNT), many: contender(10 * COUNT) });
    const [few, many] = [median(times.few), median(times.many)];
    return [
      { measure: "10,000 manifests", unit: "ms", kgen: few },
      { measure: "100,000 manifests", unit: "ms", kgen: many, peer: "10,000", peerValue: few },
    ];
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
