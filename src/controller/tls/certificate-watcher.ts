import { createPrivateKey, X509Certificate } from "node:crypto";
import { type FSWatcher, watch } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { createSecureContext } from "node:tls";
import { Counter, type Registry } from "prom-client";
import { decodeText, messageOf } from "../../runtime/index.js";
import type { Logger } from "../logger.js";
import type { CertificateFiles } from "../manager/options.js";

/** For file systems that send no events. */
const POLL_MS = 10_000;
/** A rotation is several writes, between which the key may not fit the certificate. */
const SETTLE_MS = 50;

export interface Credentials {
  readonly cert: string;
  readonly key: string;
  /** Whom clients must be signed by, if anyone. */
  readonly ca?: string;
}

export interface WatcherHost {
  readonly log: Logger;
  readonly metrics: Registry;
}

/** Reads a certificate and its key, and again whenever they change. */
export class CertificateWatcher {
  readonly #certPath: string;
  readonly #keyPath: string;
  readonly #caPath: string | undefined;
  readonly #log: Logger;
  readonly #reads: Counter;
  readonly #errors: Counter;
  #current: Credentials | undefined;
  #lastFailure: string | undefined;

  constructor(
    files: CertificateFiles & { certDir: string; clientCaName?: string | undefined },
    host: WatcherHost,
  ) {
    const { certDir, certName = "tls.crt", keyName = "tls.key", clientCaName } = files;
    this.#certPath = resolve(certDir, certName);
    this.#keyPath = resolve(certDir, keyName);
    this.#caPath = clientCaName === undefined ? undefined : resolve(certDir, clientCaName);
    this.#log = host.log;
    this.#reads = counter(host.metrics, "certwatcher_read_certificate_total", "Reads of a certificate");
    this.#errors = counter(host.metrics, "certwatcher_read_certificate_errors_total", "Reads that failed");
  }

  /** Returns the same object for as long as the files are the same. */
  async read(): Promise<Credentials> {
    this.#reads.inc();
    try {
      const credentials = {
        cert: await readPem(this.#certPath),
        key: await readPem(this.#keyPath),
        ...(this.#caPath !== undefined && { ca: await readPem(this.#caPath) }),
      };
      if (JSON.stringify(credentials) === JSON.stringify(this.#current)) return this.#current!;
      this.#check(credentials);
      return (this.#current = credentials);
    } catch (error) {
      this.#errors.inc();
      throw error;
    }
  }

  /** Reports each good new pair, until the returned function is called. A bad one leaves the last in use. */
  watch(onChange: (credentials: Credentials) => void): () => void {
    let reloaded = Promise.resolve();
    const reload = (): void => {
      reloaded = reloaded.then(() => this.#reload(onChange));
    };
    const poll = setInterval(reload, POLL_MS).unref();
    const settle = setTimeout(reload, SETTLE_MS).unref();
    let events: FSWatcher | undefined;
    try {
      // The folder, because the kubelet updates a Secret's files by swapping a link beside them.
      events = watch(dirname(this.#certPath), { persistent: false }, () => settle.refresh());
      events.on("error", () => events?.close());
    } catch (error) {
      this.#log.warn("Cannot watch the certificate's folder, so it is only polled", { error });
    }
    return () => {
      clearInterval(poll);
      clearTimeout(settle);
      events?.close();
    };
  }

  async #reload(onChange: (credentials: Credentials) => void): Promise<void> {
    const previous = this.#current;
    try {
      const credentials = await this.read();
      this.#lastFailure = undefined;
      if (credentials === previous) return;
      onChange(credentials);
      this.#log.info("Updated the TLS certificate", { cert: this.#certPath });
    } catch (error) {
      if (messageOf(error) === this.#lastFailure) return;
      this.#lastFailure = messageOf(error);
      this.#log.warn("Kept the last TLS certificate, since the new one is unusable", { error });
    }
  }

  #check({ cert, key, ca }: Credentials): void {
    const certificate = parsed(this.#certPath, "certificate", () => new X509Certificate(cert));
    const privateKey = parsed(this.#keyPath, "private key", () => createPrivateKey(key));
    if (!certificate.checkPrivateKey(privateKey)) {
      throw new Error(`${this.#keyPath} is not the key of ${this.#certPath}`);
    }
    if (ca !== undefined) parsed(this.#caPath!, "certificate", () => new X509Certificate(ca));
    parsed(this.#certPath, "certificate chain", () => createSecureContext({ cert, key }));
  }
}

async function readPem(path: string): Promise<string> {
  return decodeText(await readFile(path), path);
}

function parsed<T>(path: string, content: string, parse: () => T): T {
  try {
    return parse();
  } catch (cause) {
    throw new Error(`${path} holds no usable ${content} in PEM form (${messageOf(cause)})`, { cause });
  }
}

/** The webhook port and the metrics port share these. */
function counter(registry: Registry, name: string, help: string): Counter {
  return (
    (registry.getSingleMetric(name) as Counter | undefined) ??
    new Counter({ name, help, registers: [registry] })
  );
}
