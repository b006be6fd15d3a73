// Passes 1 GB through `spawn`, and through a tunnel, to a slow reader. Build first; it needs Go, and takes a minute.
import { startClusterWithNode } from "../test/streams/kubelet.js";
import { measureStreams } from "../test/streams/memory.js";

const MEGABYTES = 1074;
const LIMIT_MEGABYTES = 150;

const node = await startClusterWithNode();
try {
  await node.addPod("web");
  for (const { way, isExact, peakMegabytes } of await measureStreams(
    node.cluster.kubeconfig,
    "web",
    MEGABYTES,
  )) {
    console.log(
      `${way}: the bytes ${isExact ? "match" : "DIFFER"}; peak ${peakMegabytes} of ${LIMIT_MEGABYTES} MB`,
    );
    if (!isExact || peakMegabytes >= LIMIT_MEGABYTES) process.exitCode = 1;
  }
} finally {
  await node.stop();
}
