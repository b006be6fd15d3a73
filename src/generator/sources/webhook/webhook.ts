import type { JsonObject } from "../../../core/index.js";

export interface ServiceReference {
  namespace: string;
  name: string;
  port?: number | undefined;
}

/** One `+kubebuilder:webhook` marker. */
export interface Webhook {
  mutating: boolean;
  name: string;
  /** An entry of a configuration's `webhooks`. */
  entry: JsonObject;
}

/** The names that `+kubebuilder:webhookconfiguration` markers give the two configurations. */
export interface ConfigurationNames {
  mutating?: string | undefined;
  validating?: string | undefined;
}

/** Reads `namespace/name` or `namespace/name:port`, which the config's schema has checked. */
export function serviceReferenceOf(text: string): ServiceReference {
  const [namespace = "", name = "", port] = text.split(/[/:]/);
  return { namespace, name, port: port === undefined ? undefined : Number(port) };
}

/** Asks cert-manager to keep an object's `caBundle` equal to the CA of a Certificate, given as `namespace/name`. */
export function caInjection(certificate: string): Record<string, string> {
  return { "cert-manager.io/inject-ca-from": certificate };
}
