import { EXIT, UsageError, defineCommand } from "../command.js";
import { kubernetesFlag, runFlags, targetFlags } from "../flags.js";
import { printDiagnostics } from "../report.js";
import { painterFor } from "../terminal.js";

export const validate = defineCommand({
  summary: "Judge manifests as the API server would, CEL rules included",
  positionals: {
    name: "manifests",
    description: "Files, folders, globs, http(s) URLs, - for standard input",
  },
  flags: {
    schemas: {
      type: "list",
      short: "s",
      readsStdin: true,
      description: "Where the CRDs are: any input of kgen clientset (default: the inputs of the config)",
    },
    kubernetes: {
      type: "string",
      choices: targetFlags.kubernetes.choices,
      description: "The release of Kubernetes (default: the config's, else the newest)",
    },
    allowUnresolved: { type: "boolean", description: targetFlags.allowUnresolved.description },
    allowIgnoredMarkers: { type: "boolean", description: targetFlags.allowIgnoredMarkers.description },
    config: { type: "string", short: "c", description: runFlags.config.description },
    old: {
      type: "list",
      readsStdin: true,
      description: "The objects as they are now. A manifest that matches one is judged as an update",
    },
    namespace: {
      type: "string",
      short: "n",
      description: "The namespace of manifests that name none, for --old",
    },
    ignoreMissingSchemas: { type: "boolean", description: "Skip the kinds and fields that have no schema" },
    allowUnevaluatedRules: {
      type: "boolean",
      description: "Only warn of a CEL rule that kgen cannot evaluate",
    },
    allowEmptyOld: {
      type: "boolean",
      description: "Let --old hold no document, and judge the manifests as new",
    },
    nodePortRange: {
      type: "string",
      description: "The cluster's range of node ports (default: 30000-32767)",
    },
    quiet: { type: "boolean", short: "q", description: runFlags.quiet.description },
    json: { type: "boolean", description: runFlags.json.description },
  },
  examples: [
    ["kgen validate deploy/ --schemas crds/", "Built-in kinds, and the kinds of these CRDs"],
    ["kgen validate deploy/ --old live.yaml", "As updates, with the schemas of kgen.config.ts"],
    ["helm template ./chart | kgen validate - --ignore-missing-schemas", "What a chart renders"],
  ],
  async run(manifests, { quiet = false, json = false, nodePortRange, kubernetes: release, ...flags }) {
    if (manifests.length === 0)
      throw new UsageError(
        "no manifests were given",
        "name some: kgen validate deploy/, or - for standard input",
      );
    if ([manifests, flags.schemas, flags.old].filter((inputs) => inputs?.includes("-")).length > 1)
      throw new UsageError("only one of the manifests, --schemas and --old can be standard input");
    if (flags.schemas !== undefined && flags.config !== undefined)
      throw new UsageError("--schemas and --config exclude each other");
    const kubernetes = kubernetesFlag(release);
    const nodePorts = nodePortRange === undefined ? undefined : parsePortRange(nodePortRange);

    const { validateManifests } = await import("../../validate/index.js");
    const report = await validateManifests({
      ...flags,
      manifests,
      kubernetes,
      nodePorts,
      cwd: process.cwd(),
    });
    if (json) {
      process.stdout.write(`${JSON.stringify(report)}\n`);
    } else {
      printDiagnostics(report.diagnostics.filter(({ severity }) => !quiet || severity === "error"));
      const { valid, schemaOnly, invalid, skipped, updates } = report.summary;
      const counts = Object.entries({
        "checked by schema only": schemaOnly,
        invalid,
        skipped,
        "judged as updates": updates,
      }).filter(([, n]) => n > 0);
      const line = [`${valid} valid`, ...counts.map(([what, count]) => `${count} ${what}`)].join(", ");
      if (!quiet && valid + schemaOnly + invalid + skipped > 0)
        process.stdout.write(`${painterFor(process.stdout)(report.ok ? "green" : "red", line)}\n`);
    }
    return report.ok ? EXIT.ok : EXIT.failed;
  },
});

function parsePortRange(text: string): [first: number, last: number] {
  const [first = NaN, last = NaN] = /^\d+-\d+$/.test(text) ? text.split("-").map(Number) : [];
  if (first <= last && last <= 65_535) return [first, last];
  throw new UsageError(
    `--node-port-range must be two ports such as 30000-32767, not ${JSON.stringify(text)}`,
  );
}
