import type { RequestListener } from "node:http";
import { createServer, type Server } from "node:https";
import type { CertificateFiles } from "../manager/options.js";
import { CertificateWatcher, type WatcherHost } from "./certificate-watcher.js";

/** Longer than the 90 s for which Go keeps an idle connection, so that the client is the one to close it. */
const KEEP_ALIVE_MS = 120_000;

/** An HTTPS server that follows its certificate's files while it listens. Without a folder, it signs its own. */
export async function createTlsServer(
  files: CertificateFiles & { clientCaName?: string | undefined },
  host: WatcherHost,
  listener: RequestListener,
): Promise<Server> {
  const { certDir } = files;
  const options = { keepAliveTimeout: KEEP_ALIVE_MS, noDelay: true };
  if (certDir === undefined) {
    const { issueCertificate } = await import("./x509.js");
    const hosts = ["localhost", "127.0.0.1"];
    return createServer(
      { ...options, ...issueCertificate({ commonName: "localhost", hosts, usage: "server" }) },
      listener,
    );
  }
  const watcher = new CertificateWatcher({ ...files, certDir }, host);
  const credentials = await watcher.read();
  const server = createServer(
    { ...options, ...credentials, requestCert: credentials.ca !== undefined },
    listener,
  );
  server.on("tlsClientError", (error: NodeJS.ErrnoException) => {
    // A probe that only opens the port ends in a reset, which is no news.
    if (error.code?.startsWith("ERR_SSL_")) host.log.warn("A TLS handshake failed", { error: error.code });
  });
  // Open connections keep the certificate that they began with.
  return server.once("listening", () => {
    server.once(
      "close",
      watcher.watch((renewed) => server.setSecureContext(renewed)),
    );
  });
}
