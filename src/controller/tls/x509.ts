// Node reads certificates but cannot write them. Import this module lazily: its libraries are slow to load.
import { generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import { AsnConvert, OctetString } from "@peculiar/asn1-schema";
import * as x509 from "@peculiar/asn1-x509";

/** A certificate and its private key, both as PEM. */
export interface CertificatePair {
  cert: string;
  key: string;
}

export interface Subject {
  readonly commonName: string;
  readonly organizations?: readonly string[];
  readonly usage: "authority" | "server" | "client";
  /** A server's DNS names and IP addresses. */
  readonly hosts?: readonly string[];
}

export interface Issuer {
  readonly subject: Subject;
  readonly key: string;
}

const COMMON_NAME = "2.5.4.3";
const ORGANIZATION = "2.5.4.10";
const ECDSA_WITH_SHA256 = "1.2.840.10045.4.3.2";
const DAY_MS = 86_400_000;

/** A new key, with a certificate that lasts a year. Without an issuer it signs itself. */
export function issueCertificate(subject: Subject, issuer?: Issuer): CertificatePair {
  const { publicKey, key } = newKeyPair();
  const signatureAlgorithm = new x509.AlgorithmIdentifier({ algorithm: ECDSA_WITH_SHA256 });
  const tbsCertificate = new x509.TBSCertificate({
    version: x509.Version.v3,
    // The leading 1 keeps it positive, and free of padding.
    serialNumber: Uint8Array.of(1, ...randomBytes(15)).buffer,
    signature: signatureAlgorithm,
    issuer: nameOf(issuer?.subject ?? subject),
    validity: new x509.Validity({
      notBefore: new Date(Date.now() - DAY_MS),
      notAfter: new Date(Date.now() + 365 * DAY_MS),
    }),
    subject: nameOf(subject),
    subjectPublicKeyInfo: AsnConvert.parse(
      publicKey.export({ type: "spki", format: "der" }),
      x509.SubjectPublicKeyInfo,
    ),
    extensions: new x509.Extensions(extensionsOf(subject)),
  });
  const signature = sign("sha256", Buffer.from(AsnConvert.serialize(tbsCertificate)), issuer?.key ?? key);
  const signatureValue = Uint8Array.from(signature).buffer;
  const der = AsnConvert.serialize(
    new x509.Certificate({ tbsCertificate, signatureAlgorithm, signatureValue }),
  );
  return { cert: new X509Certificate(Buffer.from(der)).toString(), key };
}

export function newKeyPair(): { publicKey: KeyObject; key: string } {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  return { publicKey, key: privateKey.export({ type: "sec1", format: "pem" }).toString() };
}

function nameOf({ commonName, organizations = [] }: Subject): x509.Name {
  const part = (type: string, utf8String: string): x509.RelativeDistinguishedName =>
    new x509.RelativeDistinguishedName([
      new x509.AttributeTypeAndValue({ type, value: new x509.AttributeValue({ utf8String }) }),
    ]);
  return new x509.Name([
    ...organizations.map((name) => part(ORGANIZATION, name)),
    part(COMMON_NAME, commonName),
  ]);
}

function extensionsOf({ usage, hosts = [] }: Subject): x509.Extension[] {
  if (usage === "authority") {
    return [extension(x509.id_ce_basicConstraints, new x509.BasicConstraints({ cA: true }))];
  }
  const purpose = usage === "server" ? x509.id_kp_serverAuth : x509.id_kp_clientAuth;
  const names = hosts.map(
    (host) => new x509.GeneralName(isIP(host) ? { iPAddress: host } : { dNSName: host }),
  );
  return [
    extension(x509.id_ce_extKeyUsage, new x509.ExtendedKeyUsage([purpose])),
    ...(names.length > 0
      ? [extension(x509.id_ce_subjectAltName, new x509.SubjectAlternativeName(names))]
      : []),
  ];
}

function extension(extnID: string, value: object): x509.Extension {
  return new x509.Extension({ extnID, extnValue: new OctetString(AsnConvert.serialize(value)) });
}
