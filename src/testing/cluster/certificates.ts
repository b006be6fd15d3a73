import { randomBytes } from "node:crypto";
import { type CertificatePair, issueCertificate, newKeyPair, type Subject } from "../../controller/index.js";

export type { CertificatePair };

const API_SERVER_HOSTS = [
  "localhost",
  "kubernetes",
  "kubernetes.default",
  "kubernetes.default.svc",
  "127.0.0.1",
];

/** A throwaway authority that signs the certificates of a test's servers and clients. */
export class CertificateAuthority {
  readonly #subject: Subject = {
    commonName: `kgen-test-ca-${randomBytes(4).toString("hex")}`,
    usage: "authority",
  };
  readonly #pair = issueCertificate(this.#subject);
  readonly cert = this.#pair.cert;

  issueServer(commonName = "kube-apiserver", hosts: readonly string[] = API_SERVER_HOSTS): CertificatePair {
    return this.#issue({ commonName, hosts, usage: "server" });
  }

  issueClient(user: string, groups: readonly string[]): CertificatePair {
    return this.#issue({ commonName: user, organizations: groups, usage: "client" });
  }

  #issue(subject: Subject): CertificatePair {
    return issueCertificate(subject, { subject: this.#subject, key: this.#pair.key });
  }
}

export function newSigningKey(): string {
  return newKeyPair().key;
}
