import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Diagnostics } from "../../common/diagnostics.js";
import { apiVersionOf, isObject } from "../../../core/index.js";
import {
  builtinKinds,
  type KubernetesVersion,
  nearestKubernetesVersion,
  stablePackages,
} from "../../../schema/index.js";
import type { BlockYamlReader } from "../documents/block-yaml.js";
import type { Document } from "../documents/parse.js";
import { documentsIn } from "../documents/read.js";
import { explainProgram, type ProgramOptions, runProgram } from "../programs.js";
import type { LocalChart } from "../request.js";
import type { Source } from "../resolve/source.js";
import { explainNoCrds } from "./crd-switches.js";

/** Helm puts this above what each file of the chart gave. The path starts with the chart's name. */
const ORIGIN = /^---\n# Source: [^/\n]*\/(.*)\n/m;

/** Runs the user's helm with no plugin, and with no cluster to look at. */
export function helm(args: readonly string[], options: ProgramOptions = {}): Promise<Buffer> {
  const nowhere = join(tmpdir(), `kgen-${randomUUID()}`);
  const env = { HELM_PLUGINS: nowhere, HELM_NO_PLUGINS: "1", KUBECONFIG: nowhere, HELM_DEBUG: undefined };
  return runProgram("helm", args, { ...options, env: { ...env, ...options.env } });
}

/** The chart's Chart.yaml or values.yaml. */
export async function showChart(part: "chart" | "values", path: string): Promise<Record<string, unknown>> {
  const output = await helm(["show", part, "--", path]);
  const value = documentsIn(output, { name: part }, new Diagnostics())[0]?.value;
  return isObject(value) ? value : {};
}

/** `path` is for a copy of the chart that has been completed. */
export async function renderChart(
  chart: LocalChart,
  path: string = chart.path,
): Promise<Pick<Source, "manifests" | "explainEmpty">> {
  const {
    name,
    values,
    valuesFiles = [],
    kubernetes,
    kubeVersion = `${kubernetes}.0`,
    apiVersions = [],
  } = chart;
  const flags = [
    "--include-crds",
    "--skip-tests",
    "--namespace=default",
    `--kube-version=${kubeVersion}`,
    `--api-versions=${[...builtinApis(nearestKubernetesVersion(kubeVersion)), ...apiVersions].join()}`,
    // Helm reads this flag as a line of CSV.
    ...valuesFiles.map((file) => `--values="${file.replaceAll('"', '""')}"`),
    // On standard input, values stay off the disk and out of the list of processes.
    ...(values === undefined ? [] : ["--values=-"]),
  ];
  const output = await helm(["template", ...flags, "--", path], {
    input: values && JSON.stringify(values),
  }).catch((error: Error) => {
    const fix = /missing in charts/.test(error.message)
      ? "run `helm dependency build` in the chart's folder, or use the packaged chart"
      : "correct the chart, or give it the values that it needs with { helm: { chart, values } } in a config";
    error.message = error.message.replaceAll(path, name).replace(/\s*Use --debug flag.*/, "");
    return explainProgram(name, "the chart cannot be rendered", fix)(error);
  });
  const id = JSON.stringify([chart.path, flags, values]);
  return {
    manifests: [
      {
        id,
        read: (diagnostics, shortcut) => documentsByOrigin(output, name, diagnostics, shortcut),
      },
    ],
    explainEmpty: async () => explainNoCrds(chart, await showChart("values", chart.path).catch(() => ({}))),
  };
}

/** What a cluster serves by default. Helm by itself knows some GroupVersions, and no kind. */
function builtinApis(kubernetes: KubernetesVersion): string[] {
  return stablePackages(kubernetes).flatMap((found) => [
    apiVersionOf(found),
    ...builtinKinds(found, kubernetes).map(({ kind }) => `${apiVersionOf(found)}/${kind}`),
  ]);
}

function documentsByOrigin(
  output: Buffer,
  chart: string,
  diagnostics: Diagnostics,
  shortcut: BlockYamlReader,
): Document[] {
  // Cut as bytes, so that each part is decoded as the file that it came from would be.
  const parts = ["", ...output.toString("latin1").split(ORIGIN)].map((part) => Buffer.from(part, "latin1"));
  const documents: Document[] = [];
  for (let index = 0; index < parts.length; index += 2) {
    const file = parts[index]!.toString();
    // Files in crds/ are copied, so their lines are the file's. Those of a template count in what it gave.
    const name = `${chart}/${file}${/(?:^|\/)templates\//.test(file) ? " (rendered)" : ""}`;
    documents.push(...documentsIn(parts[index + 1]!, { name }, diagnostics, shortcut));
  }
  return documents;
}
