import { join, resolve } from "node:path";
import { isUrl, readFields } from "../documents/read.js";
import { statOf } from "../folders.js";
import type { HelmChart } from "../request.js";
import { noKinds, refuseIfEmpty } from "./empty.js";
import { manifestsOf } from "./files.js";
import { enterRepository, isGitInput } from "./git.js";
import { displayInput, nameOf } from "./names.js";
import { packagesAt } from "./packages.js";
import { type ResolveContext, type Resolver, type Source, SourceError } from "./source.js";

const ARCHIVE = /\.(?:tgz|tar\.gz)$/i;
const OCI = /^oci:\/\//i;

/** A folder with a Chart.yaml, an archive, `oci://…`, or `{ helm: … }`. */
export const resolveChart: Resolver = async (input, context) => {
  if (typeof input !== "string") return render(input.helm, context);
  if (context.packagesOnly) return undefined;
  if (OCI.test(input) || (isUrl(input) && ARCHIVE.test(displayInput(input))))
    return render({ chart: input }, context);
  const path = resolve(context.cwd, input);
  if (ARCHIVE.test(input) && statOf(path)?.isFile()) return render({ chart: input }, context);
  if (!isChartFolder(path) || packagesAt(path) !== undefined) return undefined;

  const { programPath } = await import("../programs.js");
  const { plainFilesOf } = await import("../render/plain-chart.js");
  const files = programPath("helm") === undefined ? plainFilesOf(path) : undefined;
  if (files !== undefined) {
    const manifests = manifestsOf(files, context);
    return {
      type: "files",
      manifests,
      folder: path,
      explainEmpty: () => noKinds(nameOf(path, context)),
      watchPaths: [path],
    };
  }
  return { ...(await render({ chart: input }, context)), folder: path };
};

function isChartFolder(path: string): boolean {
  return statOf(join(path, "Chart.yaml"))?.isFile() === true;
}

async function render(settings: HelmChart, context: ResolveContext): Promise<Source> {
  const { withStaging } = await import("../remote/cache.js");
  const { renderChart } = await import("../render/helm.js");
  const valuesFiles = (settings.valuesFiles ?? []).map((file) => resolve(context.cwd, file));
  const { path, name, within } = await locate(settings, context);
  const chart = { ...settings, valuesFiles, path, name, kubernetes: context.kubernetes };
  const { copyWithSubcharts, foldersOf, gatherSubcharts } = await import("../render/subcharts.js");
  const overrides = [settings.values ?? {}, ...valuesFiles.toReversed().map(readFields)];
  const subcharts = await gatherSubcharts(path, overrides, within ?? context);
  const rendered = await (subcharts.length === 0
    ? renderChart(chart)
    : withStaging((staging) => {
        copyWithSubcharts(path, subcharts, join(staging, "chart"));
        return renderChart(chart, join(staging, "chart"));
      }));
  const local = within !== undefined && within.checkout === undefined ? [path, ...foldersOf(subcharts)] : [];
  const { crdFilesOf } = await import("../render/plain-chart.js");
  for (const file of local.flatMap(crdFilesOf)) refuseIfEmpty(file, nameOf(file, context));
  return { type: "chart", isRendered: true, ...rendered, watchPaths: [...local, ...valuesFiles] };
}

/** The chart as a folder or an archive on this machine. Unless it was downloaded, `within` says where it lies. */
async function locate(
  settings: HelmChart,
  context: ResolveContext,
): Promise<{ path: string; name: string; within?: ResolveContext }> {
  const { chart, repo, version } = settings;
  if (repo !== undefined || OCI.test(chart)) {
    return (await import("../remote/chart.js")).pullChart(settings, context);
  }
  if (version !== undefined) {
    const fix = isGitInput(chart)
      ? "write ?ref= in the chart's URL instead"
      : 'add "repo", or leave "version" out';
    throw new SourceError(
      displayInput(chart),
      "only a chart from a repository or a registry has a version to choose",
      fix,
    );
  }
  if (isUrl(chart)) {
    const { downloadChart } = await import("../remote/chart.js");
    return { path: await downloadChart(chart, context), name: displayInput(chart) };
  }
  const inner = isGitInput(chart) ? await enterRepository(chart, context) : { path: chart, context };
  const path = resolve(inner.context.cwd, inner.path);
  const name = nameOf(path, inner.context);
  if (!isChartFolder(path) && statOf(path)?.isFile() !== true) {
    const fix = 'check the path, or add "repo" with the URL of the repository that has the chart';
    throw new SourceError(name, "this is neither a folder with a Chart.yaml nor a chart's archive", fix);
  }
  return { path, name, within: inner.context };
}
