import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { splitDocuments } from "../../../src/runtime/index.js";
import { ROOT } from "../shared/index.js";

const CORPUS = process.env["KGEN_BENCH_CORPUS"] ?? join(ROOT, "../shared/corpus");

export interface Workload {
  name: string;
  /** What kgen reads. */
  input: string;
  /** The same CRDs in one file, which is all that some peers take. */
  bundle: string;
}

export function smallWorkload(): Workload {
  const input = join(ROOT, "generated-samples/crd/crds/at.yaml");
  return { name: "one small CRD", input, bundle: input };
}

export function corpusWorkload(name: string, work: string): Workload {
  const input = join(CORPUS, name, "crds");
  const documents = readdirSync(input)
    .flatMap((file) => splitDocuments(readFileSync(join(input, file), "utf8")))
    // An unquoted = is a type of its own to some peers' YAML parsers.
    .map(
      ({ text }) =>
        `${text
          .replace(/^---\n/, "")
          .replace(/^( *- )=$/gm, '$1"="')
          .trimEnd()}\n`,
    );
  const bundle = join(work, `${name}.yaml`);
  writeFileSync(bundle, documents.join("---\n"));
  return { name, input, bundle };
}

/** The projects whose CRDs are `apiextensions.k8s.io/v1`, which is all that the peers read. */
export function corpusProjects(): string[] {
  if (!existsSync(CORPUS)) throw new Error(`${CORPUS} is missing; point KGEN_BENCH_CORPUS at the CRD corpus`);
  return readdirSync(CORPUS).filter(
    (name) => existsSync(join(CORPUS, name, "crds")) && !name.endsWith("v1beta1"),
  );
}

/** Every project in one run, where little repeats from one to the next. */
export function combined(workloads: readonly Workload[], work: string): Workload {
  const input = join(work, "all");
  for (const workload of workloads) cpSync(workload.input, join(input, workload.name), { recursive: true });
  const bundle = `${input}.yaml`;
  writeFileSync(bundle, workloads.map((workload) => readFileSync(workload.bundle, "utf8")).join("---\n"));
  return { name: `all ${workloads.length} projects at once`, input, bundle };
}

/** A copy of the workload's files in which the first `minLength` is higher. */
export function withOneEdit({ input }: Workload, work: string): string {
  const folder = join(work, "edited");
  mkdirSync(folder);
  let edits = 0;
  for (const file of readdirSync(input)) {
    const text = readFileSync(join(input, file), "utf8");
    const raise = (line: string): string => (edits++ === 0 ? `${line}0` : line);
    writeFileSync(join(folder, file), text.replace(/^ +minLength: 1$/m, raise));
  }
  return folder;
}
