import { randomInt } from "node:crypto";
import { createServer, type Server } from "node:net";

export const LOOPBACK = "127.0.0.1";

export interface ReservedPort {
  port: number;
  release: () => void;
}

// Below every system's ephemeral range, so no outgoing connection takes the port while its server is down.
const FIRST_PORT = 20_000;
const PORT_PAIRS = 5_000;
const ATTEMPTS = 100;

/**
 * Finds a free port and keeps every other test cluster off it until it is released. The lock is a listener
 * on the next port up, which the system frees if this process dies.
 */
export async function reservePort(): Promise<ReservedPort> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const port = FIRST_PORT + 2 * randomInt(PORT_PAIRS);
    const lock = await listen(port + 1);
    const probe = lock && (await listen(port));
    if (lock && probe) {
      await new Promise((resolve) => probe.close(resolve));
      lock.unref();
      return { port, release: () => void lock.close() };
    }
    lock?.close();
  }
  throw new Error(`Found no free port on ${LOOPBACK} in ${ATTEMPTS} attempts`);
}

function listen(port: number): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once("error", () => resolve(undefined));
    server.listen({ port, host: LOOPBACK, exclusive: true }, () => resolve(server));
  });
}
