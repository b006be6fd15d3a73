import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { CertificateAuthority } from "../../../src/testing/cluster/certificates.js";
import { buildGoPeer, ROOT } from "../shared/index.js";
import type { Workload } from "./workloads.js";

/**
 * `paged` and `whole` refuse streaming lists, and `whole` ignores `limit` too. `endless` repeats the changes.
 * `filtering` is `streamed` from a server that applies a shard's selector.
 */
export type Listing = "streamed" | "paged" | "whole" | "endless" | "filtering";

export interface Replay {
  workload: Workload;
  objects: number;
  /** How many changes a watch sends once the objects are listed. */
  events: number;
}

export interface ReplayServer extends AsyncDisposable {
  /** The objects, one on each line. */
  objectsFile: string;
  kubeconfig(listing: Listing): string;
}

/**
 * Starts the program in replay/. It serves HTTP/2 and HTTP/1.1 over TLS. A streamed list has the objects in no
 * order, as from a watch cache before Kubernetes 1.32, and pages have them by namespace and name, as from etcd.
 */
export async function serveReplay(
  { workload, objects, events }: Replay,
  scratch: string,
): Promise<ReplayServer> {
  const folder = mkdtempSync(join(scratch, "replay-"));
  const write = (name: string, text: string): string => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const writeLines = (name: string, count: number, firstVersion: number): void => {
    const file = openSync(join(folder, name), "w");
    for (let n = 0; n < count; n++)
      writeSync(file, `${JSON.stringify(workload.sample(n % objects, firstVersion + n))}\n`);
    closeSync(file);
  };
  const authority = new CertificateAuthority();
  const { cert, key } = authority.issueServer();
  write("cert.pem", cert);
  write("key.pem", key);
  writeLines("objects", objects, 1);
  writeLines("changes", events, objects + 1);

  const program = buildGoPeer(join(ROOT, "hack/benchmarks/runtime"), "replay", "./replay");
  const server = spawn(program, [folder, workload.apiVersion, workload.kind], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const closed = once(server, "close");
  const [url] = (await Promise.race([once(server.stdout, "data"), closed])) as unknown[];
  if (!Buffer.isBuffer(url)) throw new Error("the replay server did not start");
  return {
    objectsFile: join(folder, "objects"),
    kubeconfig: (listing) =>
      write(`${listing}.json`, kubeconfigFor(url.toString().trim(), authority.cert, listing)),
    async [Symbol.asyncDispose]() {
      server.stdin.end();
      await closed;
      rmSync(folder, { recursive: true });
    },
  };
}

/** The token tells the server how to list. */
function kubeconfigFor(server: string, ca: string, token: Listing): string {
  const name = "replay";
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    clusters: [{ name, cluster: { server, "certificate-authority-data": btoa(ca) } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  });
}
