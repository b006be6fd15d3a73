import { execFile } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const PROGRAM = fileURLToPath(new URL("slow-reader.mjs", import.meta.url));

export interface Measurement {
  way: string;
  isExact: boolean;
  peakMegabytes: number;
}

/** Sends so much to an echo in the pod and back, each way in a process of its own that uses the built kgen. */
export async function measureStreams(
  kubeconfig: string,
  pod: string,
  megabytes: number,
): Promise<Measurement[]> {
  const echo = net.createServer((socket) => socket.on("error", () => {}).pipe(socket));
  await once(echo.listen(0, "127.0.0.1"), "listening");
  const { port } = echo.address() as net.AddressInfo;
  const measurements: Measurement[] = [];
  try {
    for (const way of ["spawn", "tunnel"]) {
      const settings = JSON.stringify({ kubeconfig, pod, port, way, megabytes });
      const { stdout } = await promisify(execFile)(process.execPath, [PROGRAM, settings]);
      measurements.push({ way, ...JSON.parse(stdout) });
    }
  } finally {
    echo.close();
  }
  return measurements;
}
