// Writes as fast as it may, reads the echo slowly, and prints its peak memory. It must end by itself.
import { createHash, randomFillSync } from "node:crypto";
import { readFileSync } from "node:fs";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, DynamicClient } from "kgen/runtime";

const { kubeconfig, pod, port, way, megabytes } = JSON.parse(process.argv[2]);
const BLOCK_BYTES = 100_000;
const PAUSE_EVERY_BYTES = 1_000_000;
const total = megabytes * 1e6;
const [sent, received] = [createHash("sha1"), createHash("sha1")];

async function writeAll(write) {
  const block = Buffer.alloc(BLOCK_BYTES);
  for (let bytes = 0; bytes < total; bytes += BLOCK_BYTES) {
    sent.update(randomFillSync(block));
    await write(block);
  }
}

async function readSlowly(chunks) {
  await sleep(1000);
  let bytes = 0;
  for await (const chunk of chunks) {
    received.update(chunk);
    if ((bytes % PAUSE_EVERY_BYTES) + chunk.length >= PAUSE_EVERY_BYTES) await sleep(10);
    if ((bytes += chunk.length) >= total) break;
  }
}

/** On Linux, `maxRSS` starts from the size of the parent at the fork. */
function peakKilobytes() {
  if (process.platform !== "linux") return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]);
}

// The transport is never closed, so that a socket or timer left by the stream would keep this process alive.
const transport = await connect({ kubeconfig, env: {} });
const pods = new DynamicClient(transport).resource({ group: "", version: "v1", resource: "pods" }, "default");
if (way === "spawn") {
  const cat = await pods.spawn(pod, ["cat"], { container: "app" });
  const writer = cat.stdin.getWriter();
  await Promise.all([writeAll((block) => writer.write(block)), readSlowly(cat.stdout)]);
  await cat.close();
} else {
  const tunnel = await pods.portForward(pod, port);
  const socket = net.connect(tunnel.localPort, "127.0.0.1");
  await Promise.all([
    writeAll((block) => new Promise((done) => socket.write(block, done))),
    readSlowly(socket),
  ]);
  await tunnel.close();
}
const isExact = sent.digest("hex") === received.digest("hex");
console.log(JSON.stringify({ isExact, peakMegabytes: Math.round((peakKilobytes() * 1024) / 1e6) }));
