import { gzipSync } from "node:zlib";
import { isUrl, readUrl } from "../documents/read.js";
import { explainProgram } from "../programs.js";
import { showChart } from "../render/helm.js";
import type { HelmChart } from "../request.js";
import { checkLogin, displayInput, withoutLogin } from "../resolve/names.js";
import { type ResolveContext, SourceError } from "../resolve/source.js";
import { type CachedFile, cachedFile, checkDigest, hasReceipt, storeFile, storeReceipt } from "./cache.js";
import { type ChartAddress, helmPull, savedRepositories } from "./helm-pull.js";
import type { Fetches } from "./fetches.js";
import type { Pin, Wanted } from "./pins.js";
import { fetchUrl, queryMarkOf } from "./url.js";

/** Brings a chart's archive into the cache, at the version that the lock pins or else the newest that fits. */
export async function pullChart(
  settings: HelmChart,
  { pins, fetches }: ResolveContext,
): Promise<{ path: string; name: string }> {
  const own = addressOf(settings);
  const repo = own.repo ?? "";
  const wanted = wantedChart(settings);
  // The lock has no query, so one that is new here must be seen to give the pinned bytes.
  const isFromRepo = ({ source, digest }: Pin): boolean =>
    (source === wanted.source && source === sourceOf(own)) || hasReceipt(repo, digest);
  const pin = pins.choose(wanted, isFromRepo);
  const former = pin && chartOf(pin);
  const place = former === undefined || sourceOf(former) === sourceOf(own) ? own : former;
  const address = { ...place, version: pin === undefined ? own.version : pin.version };
  const name = sourceOf(address).replace(/^helm\+/, "");

  const cached = pin && (pins.isPast || isFromRepo(pin)) ? cachedFile(pin.digest) : undefined;
  const { path, digest, version } =
    pin && cached
      ? { ...cached, version: pin.version }
      : await fetches.once(JSON.stringify(address), name, () => pull(address)).catch(explainPull(name));
  checkDigest(`${name}@${version}`, pin, digest);
  if (!cached && place.repo !== undefined) await storeReceipt(place.repo, digest);
  pins.record(pin ?? { ...wanted, version, digest });
  return { path, name: `${name}@${version}` };
}

export function wantedChart(settings: HelmChart): Wanted {
  const address = addressOf(settings);
  return { source: sourceOf(address) + queryMarkOf(address.repo ?? ""), requested: address.version };
}

/** The version that helm takes when it is given none. */
export async function newestChart(settings: HelmChart, fetches: Fetches): Promise<string> {
  const address = { ...addressOf(settings), version: undefined };
  const name = sourceOf(address).replace(/^helm\+/, "");
  return (await fetches.once(JSON.stringify(address), name, () => pull(address)).catch(explainPull(name)))
    .version;
}

/** Brings the archive at a URL into the cache, and gives its path. */
export async function downloadChart(url: string, context: ResolveContext): Promise<string> {
  const bytes = await fetchUrl(url, context, async (address) => {
    const hasNoSecret = displayInput(address) === address;
    const isSaved =
      hasNoSecret && (await savedRepositories()).some((saved) => address.startsWith(`${saved.url}/`));
    return isSaved ? helmPull({ chart: address }).catch(explainPull(address)) : readUrl(address);
  });
  // An archive that its server labels as gzip arrives unzipped.
  const isTar = bytes.toString("latin1", 257, 262) === "ustar";
  return (await storeFile(isTar ? gzipSync(bytes) : bytes)).path;
}

/** The chart that a lock's entry stands for, if it is one of a repository or a registry. */
export function chartOf({ source }: Pin): ChartAddress | undefined {
  if (source.startsWith("oci://")) return { chart: source };
  const [, repo, chart] = /^helm\+(.*)\/\/([^#]*)/.exec(source) ?? [];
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

async function pull(address: ChartAddress): Promise<CachedFile & { version: string }> {
  const file = await storeFile(await helmPull(address));
  return { ...file, version: String((await showChart("chart", file.path))["version"]) };
}

function explainPull(name: string): (error: unknown) => never {
  return explainProgram(
    name,
    "cannot be pulled",
    "check the chart's name and version, and that `helm pull` can fetch it",
  );
}
