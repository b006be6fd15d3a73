// The forms of DNS name that Kubernetes tells apart.

/** One part of a name, of any length, for building other patterns. */
export const DNS_PART = "[a-z0-9](?:[a-z0-9-]*[a-z0-9])?";

export const DNS_LABEL = /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/;

/** A label that starts with a letter. */
export const DNS_1035_LABEL = /^[a-z](?:[a-z0-9-]{0,61}[a-z0-9])?$/;

export const DNS_SUBDOMAIN =
  /^(?=.{1,253}$)[a-z0-9](?:[a-z0-9-]*[a-z0-9])?(?:\.[a-z0-9](?:[a-z0-9-]*[a-z0-9])?)*$/;
