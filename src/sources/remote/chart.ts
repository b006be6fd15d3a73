import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isUrl } from "../documents/read.js";
import { entriesOf } from "../folders.js";
import { explainProgram } from "../programs.js";
import { helm, showChart } from "../render/helm.js";
import type { HelmChart } from "../request.js";
import { checkLogin, displayInput, withoutLogin } from "../resolve/names.js";
import { type ResolveContext, SourceError } from "../resolve/source.js";
import { type CachedFile, cachedFile, checkDigest, storeFile, withStaging } from "./cache.js";
import type { Pin } from "./pins.js";

/** A chart in a repository, or with no `repo` an `oci://` reference without its tag. */
type ChartAddress = Pick<HelmChart, "chart" | "repo" | "version">;

/** Docker too lets a registry on this machine do without TLS. */
const LOCAL_REGISTRY = /^oci:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])[:/]/;

/** Brings a chart's archive into the cache, at the version that the lock pins or else the newest that fits. */
export async function pullChart(
  settings: HelmChart,
  { pins, fetches }: ResolveContext,
): Promise<{ path: string; name: string }> {
  const own = addressOf(settings);
  const wanted = { source: sourceOf(own), requested: own.version };
  const pin = pins.choose(wanted);
  const place = pin === undefined || pin.source === wanted.source ? own : (chartOf(pin) ?? own);
  const address = { ...place, version: pin === undefined ? own.version : pin.version };
  const name = sourceOf(address).replace(/^helm\+/, "");

  const cached = pin && cachedFile(pin.digest);
  const { path, digest, version } = cached
    ? { ...cached, version: pin.version }
    : await fetches
        .once(JSON.stringify(address), name, () => pull(address))
        .catch(
          explainProgram(
            name,
            "cannot be pulled",
            "check the chart's name and version, and that `helm pull` can fetch it",
          ),
        );
  checkDigest(`${name}@${version}`, pin, digest);
  pins.record(pin ?? { ...wanted, version, digest });
  return { path, name: `${name}@${version}` };
}

/** The chart that a lock's entry stands for, if it is one of a repository or a registry. */
export function chartOf({ source }: Pin): ChartAddress | undefined {
  if (source.startsWith("oci://")) return { chart: source };
  const [, repo, chart] = /^helm\+(.*)\/\/(.*)$/.exec(source) ?? [];
  return chart === undefined ? undefined : { repo, chart };
}

function sourceOf({ repo, chart }: ChartAddress): string {
  return repo === undefined ? chart : `helm+${displayInput(repo).replace(/\/+$/, "")}//${chart}`;
}

function addressOf({ chart, repo, version }: HelmChart): ChartAddress {
  const fail = (message: string, fix: string): never => {
    throw new SourceError(displayInput(repo ?? chart), message, fix);
  };
  checkLogin(repo ?? chart);
  if (repo !== undefined && !/^\w[\w./-]*$/.test(chart))
    fail(`"${displayInput(chart)}" is not the name of a chart`, 'give the name alone, or leave "repo" out');
  if (repo !== undefined && isUrl(repo)) return { chart, repo, version };
  const url = repo === undefined ? chart : `${repo.replace(/\/+$/, "")}/${chart}`;
  if (!/^oci:\/\//i.test(url))
    fail("a chart's repository must be an http(s) or oci:// URL", "`helm repo list` shows the URL of a name");
  if (withoutLogin(url) !== url || url.includes("?"))
    fail(
      "an oci:// reference takes no login and no query",
      "run `helm registry login`, and write a version as :1.2.3",
    );
  const [, reference = url, tag] = /^(oci:\/\/[^/]+\/[^:@]+):([^@]+)$/i.exec(url) ?? [];
  if (tag !== undefined && version !== undefined)
    fail("the chart has both a tag and a version", "leave one of them out");
  return { chart: reference.replace(/^oci/i, "oci"), version: tag ?? version };
}

function pull({ chart, repo, version }: ChartAddress): Promise<CachedFile & { version: string }> {
  return withStaging(async (staging) => {
    const flags = [
      `--destination=${staging}`,
      ...(repo === undefined ? [] : [`--repo=${repo}`]),
      ...(version === undefined || chart.includes("@") ? [] : [`--version=${version}`]),
    ];
    const run = (...more: string[]): Promise<Buffer> =>
      helm(["pull", ...flags, ...more, "--", chart], { cwd: staging });
    await run().catch((error: Error) =>
      LOCAL_REGISTRY.test(chart) && error.message.includes("HTTP response to HTTPS client")
        ? run("--plain-http")
        : Promise.reject(error),
    );
    const archive = entriesOf(staging).find((entry) => entry.isFile());
    const file = await storeFile(readFileSync(join(staging, archive?.name ?? "")));
    return { ...file, version: String((await showChart("chart", file.path))["version"]) };
  });
}
