import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { poll } from "../../src/testing/cluster/poll.js";

const LOOPBACK = ["--health-probe-bind-address=127.0.0.1:0", "--metrics-bind-address=127.0.0.1:0"];

export interface LogEntry {
  level?: string;
  msg: string;
  error?: string;
  stacktrace?: string;
  ports?: { health: number };
}

/** Waits for a condition, and names it if it never holds. */
export async function until(
  what: string,
  holds: () => Promise<boolean> | boolean,
  timeoutMs = 100_000,
): Promise<void> {
  if (!(await poll(timeoutMs, holds))) throw new Error(`gave up waiting until ${what}`);
}

/** The sum of the Prometheus samples whose line matches. */
export function sumOf(metrics: string, pattern: RegExp): number {
  const samples = metrics.split("\n").filter((line) => !line.startsWith("#") && pattern.test(line));
  return samples.reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(" "))), 0);
}

/** One process of an operator, with its probes and metrics on loopback. */
export class Replica {
  readonly log: LogEntry[] = [];
  readonly #child: ChildProcess;
  readonly #closed: Promise<unknown>;

  private constructor(cwd: string, args: readonly string[]) {
    const child = spawn(process.execPath, [...args, ...LOOPBACK], {
      cwd,
      stdio: ["ignore", "inherit", "pipe"],
    });
    createInterface(child.stderr).on("line", (line) =>
      this.log.push(line.startsWith("{") ? (JSON.parse(line) as LogEntry) : { level: "error", msg: line }),
    );
    const abandon = (): boolean => child.kill("SIGKILL");
    process.once("exit", abandon);
    this.#child = child;
    this.#closed = once(child, "close").then(() => process.off("exit", abandon));
  }

  /** `args` are Node's. Resolves once `/readyz` passes. */
  static async start(cwd: string, kubeconfig: string, args: readonly string[]): Promise<Replica> {
    const replica = new Replica(cwd, [...args, `--kubeconfig=${kubeconfig}`]);
    try {
      await until("the operator is ready", async () => {
        if (!replica.isRunning) throw new Error("the operator ended");
        return replica.#port !== undefined && (await replica.get("/readyz")) === "ok";
      });
      return replica;
    } catch (cause) {
      await replica.end("SIGKILL");
      throw new Error(`the operator did not start: ${JSON.stringify(replica.log, undefined, 2)}`, { cause });
    }
  }

  get isRunning(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  /** The warnings and errors that it has logged. */
  get complaints(): LogEntry[] {
    return this.log.filter(({ level }) => level !== "info");
  }

  async get(path: string): Promise<string> {
    return (await fetch(`http://127.0.0.1:${this.#port}${path}`)).text();
  }

  async metric(pattern: RegExp): Promise<number> {
    return sumOf(await this.get("/metrics"), pattern);
  }

  reconciles(): Promise<number> {
    return this.metric(/^controller_runtime_reconcile_total/);
  }

  async isLeader(): Promise<boolean> {
    return (await this.metric(/^leader_election_master_status/)) === 1;
  }

  /** Returns the exit code, which is null if the signal ended it. */
  async end(signal: "SIGTERM" | "SIGKILL"): Promise<number | null> {
    this.#child.kill(signal);
    await this.#closed;
    return this.#child.exitCode;
  }

  get #port(): number | undefined {
    return this.log.find(({ ports }) => ports)?.ports?.health;
  }
}
