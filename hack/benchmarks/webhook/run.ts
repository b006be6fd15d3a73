// CPU per admission review: the same defaulters on kgen and on controller-runtime, over TLS.
import { deepStrictEqual } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { CertificateAuthority } from "../../../src/testing/cluster/certificates.js";
import { LOOPBACK, reservePort } from "../../../src/testing/cluster/ports.js";
import { jsonPatch } from "../../../src/testing/fake/patch/json-patch.js";
import {
  buildGoPeer,
  cacheFolder,
  type Comparison,
  median,
  ROOT,
  type SuiteOptions,
  takeTurns,
} from "../shared/index.js";
import { recordWorkloads, type Workload } from "./reviews.js";

const HERE = join(ROOT, "hack/benchmarks/webhook");
const PEER = "controller-runtime";
const FIRST_REVIEWS = 2000;
const MEASURED_REVIEWS = 10_000;

/** Microseconds of CPU for each review. */
interface Sample {
  first: number;
  serial: number;
  concurrent: number;
  /** The objects as its patches leave them. */
  results: unknown[];
}

const MEASURES = [
  { key: "serial", title: "one at a time" },
  { key: "concurrent", title: "50 at a time" },
  {
    key: "first",
    title: `a new process's first ${FIRST_REVIEWS.toLocaleString("en-US")}`,
  },
] as const;

export async function run({ rounds = 3 }: SuiteOptions): Promise<Comparison[]> {
  const peer = buildGoPeer(join(HERE, "peers", PEER), "webhook-controller-runtime");
  const authority = new CertificateAuthority();
  const certDir = cacheFolder("webhook-certs");
  const { cert, key } = authority.issueServer();
  writeFileSync(join(certDir, "tls.crt"), cert);
  writeFileSync(join(certDir, "tls.key"), key);

  const comparisons: Comparison[] = [];
  for (const workload of await recordWorkloads()) {
    console.error(`webhook: ${workload.name}`);
    const samples = await takeTurns(rounds, {
      kgen: () => measure([process.execPath, join(HERE, "program.js")], workload, certDir, authority.cert),
      peer: () => measure([peer], workload, certDir, authority.cert),
    });
    deepStrictEqual(samples.kgen[0]!.results, samples.peer[0]!.results, "the two defaulters disagree");
    for (const { key, title } of MEASURES) {
      comparisons.push({
        measure: `CPU per ${workload.name} review, ${title}`,
        unit: "µs",
        kgen: median(samples.kgen.map((sample) => sample[key])),
        peer: PEER,
        peerValue: median(samples.peer.map((sample) => sample[key])),
      });
    }
  }
  return comparisons;
}

async function measure(
  [command, ...args]: string[],
  workload: Workload,
  certDir: string,
  ca: string,
): Promise<Sample> {
  const reserved = await reservePort();
  const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;
  const child = spawn(command!, [...args, String(reserved.port), certDir], {
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const cpu = async (): Promise<number> => {
    child.stdin.write("\n");
    const line = await lines.next();
    if (line.done) throw new Error(`${command} ended early`);
    return Number(line.value);
  };
  // HTTP/1.1 on connections that stay open, as the API server calls a Service.
  const agent = new Agent({ ca, keepAlive: true });
  const { path, reviews } = workload;
  const patchOf = async (review: Buffer): Promise<string> => {
    const headers = { "content-type": "application/json" };
    const sent = request({
      host: LOOPBACK,
      port: reserved.port,
      path: `${path}?timeout=10s`,
      method: "POST",
      headers,
      agent,
    });
    const [reply] = (await once(sent.end(review), "response")) as [IncomingMessage];
    const body = await text(reply);
    const { response } = JSON.parse(body) as { response?: { allowed: boolean; patch?: string } };
    if (!response?.allowed || !response.patch) throw new Error(`${command} answered ${body}`);
    return response.patch;
  };
  const cpuPerReview = async (count: number, concurrency: number): Promise<number> => {
    const before = await cpu();
    let next = 0;
    const sendSome = async (): Promise<void> => {
      while (next < count) await patchOf(reviews[next++ % reviews.length]!);
    };
    await Promise.all(Array.from({ length: concurrency }, sendSome));
    return ((await cpu()) - before) / count;
  };
  try {
    const first = await cpuPerReview(FIRST_REVIEWS, 1);
    const concurrent = await cpuPerReview(MEASURED_REVIEWS, 50);
    const serial = await cpuPerReview(MEASURED_REVIEWS, 1);
    const results: unknown[] = [];
    for (const review of reviews) results.push(patched(review, await patchOf(review)));
    return { first, concurrent, serial, results };
  } finally {
    agent.destroy();
    child.kill();
    reserved.release();
  }
}

/** Go's structs also write `resources: {}` and a null `creationTimestamp`, which mean nothing. */
function patched(review: Buffer, patch: string): unknown {
  const { object } = (JSON.parse(review.toString()) as { request: { object: unknown } }).request;
  const result = jsonPatch(object, JSON.parse(Buffer.from(patch, "base64").toString()));
  const isVoid = (value: unknown): boolean => value === null || JSON.stringify(value) === "{}";
  return JSON.parse(JSON.stringify(result), (_, value: unknown) => (isVoid(value) ? undefined : value));
}
