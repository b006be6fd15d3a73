// Has helm download a chart, with the logins that it has saved, and none on its command line.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withRetries } from "../documents/retry.js";
import { entriesOf } from "../folders.js";
import { ProgramError, wordsOf } from "../programs.js";
import { helm } from "../render/helm.js";
import type { HelmChart } from "../request.js";
import { loginOf } from "../resolve/names.js";

/** A chart in a repository, or with no `repo` an archive's URL or an `oci://` reference without its tag. */
export type ChartAddress = Pick<HelmChart, "chart" | "repo" | "version">;

interface Repository {
  name: string;
  url: string;
}

/** Docker too lets a registry on this machine do without TLS. */
const LOCAL_REGISTRY = /^oci:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])[:/]/;

/** Those of `helm repo add`, with no slash at the end. Some versions of helm fail where there are none. */
export async function savedRepositories(): Promise<Repository[]> {
  const listing = await helm(["repo", "list", "--output=json"]).catch(() => "[]");
  return (JSON.parse(listing.toString()) as Repository[]).map(({ name, url }) => ({
    name,
    url: url.replace(/\/+$/, ""),
  }));
}

/** The chart's archive. The user's own settings and cache are left as they are. */
export function helmPull(address: ChartAddress): Promise<Buffer> {
  return withRetries(async () => {
    // Not in kgen's cache, which CI keeps, since a killed run would leave a login there.
    const folder = mkdtempSync(join(tmpdir(), "kgen-helm-"));
    try {
      return await pullInto(folder, address);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  });
}

async function pullInto(folder: string, { chart, repo, version }: ChartAddress): Promise<Buffer> {
  const { prefix, env } = repo === undefined ? { prefix: "", env: {} } : await readIndex(repo, folder);
  const flags = version === undefined || chart.includes("@") ? [] : [`--version=${version}`];
  const pull = (...more: string[]): Promise<Buffer> =>
    helm(["pull", ...flags, ...more, "--", prefix + chart], {
      cwd: folder,
      env: { ...env, HELM_CONTENT_CACHE: join(folder, "content") },
    });
  await pull().catch((error: Error) =>
    LOCAL_REGISTRY.test(chart) && error.message.includes("HTTP response to HTTPS client")
      ? pull("--plain-http")
      : Promise.reject(error),
  );
  return readFileSync(join(folder, entriesOf(folder).find((entry) => entry.isFile())?.name ?? ""));
}

/** Helm uses a repository's login only for a chart that is named as `repository/chart`. */
async function readIndex(
  repo: string,
  folder: string,
): Promise<{ prefix: string; env: Record<string, string> }> {
  const saved = (await savedRepositories()).find(({ url }) => url === repo.replace(/\/+$/, ""));
  const name = saved?.name ?? "repository";
  const own = mkdtempSync(join(folder, "repository-"));
  const env: Record<string, string> = { HELM_REPOSITORY_CACHE: own };
  if (saved === undefined) {
    const file = (env["HELM_REPOSITORY_CONFIG"] = join(own, "repositories.yaml"));
    writeFileSync(file, JSON.stringify({ repositories: [{ name, url: repo, ...loginOf(repo) }] }));
  }
  // Helm gives the cause on standard output, and version 3 then exits with 0.
  const output = await helm(["repo", "update", "--", name], { env }).catch((error: ProgramError) =>
    error.output.includes("Unable to get") ? error.output : Promise.reject(error),
  );
  const cause = /Unable to get.*\n(.*)/.exec(output.toString())?.[1];
  if (cause !== undefined) throw new ProgramError("failed", `helm says: ${wordsOf(cause.trim())}`);
  return { prefix: `${name}/`, env };
}
