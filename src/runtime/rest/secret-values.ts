import type { Status } from "../../core/index.js";
import { fromUtf8Bytes, utf8Bytes } from "./headers.js";
import type { ApiRequest } from "./transport.js";

export const REDACTED = "[redacted]";

const SECRETS_PATH = /^\/api\/v1\/namespaces\/[^/]+\/secrets\b/;
/** Where the server prints a whole patched object, stored values included, or a value of the wrong type. */
const PRINTED_VALUE = /(Invalid value: )"(?:\{|\[|map\[)[^]*"(?=: )|(, got )(?:&|map\[|\[).*/g;
/** A shorter value is hidden only where it stands as a word, or `a` would blot out every message. */
const SHORTEST_INSIDE_WORD = 8;

/** Text from the server, without the values of the Secret that the request writes. */
export function withoutSecretValues(text: string, request: ApiRequest): string {
  if (!SECRETS_PATH.test(request.path)) return text;
  const values = [...new Set(valuesIn(request.body).flatMap(spellingsOf))].filter(Boolean);
  let rest = text.replace(PRINTED_VALUE, "$1$2\0");
  for (const value of values.sort((a, b) => b.length - a.length)) {
    rest = rest.replaceAll(value, (_, at: number) => {
      const neighbours = rest.charAt(at - 1) + rest.charAt(at + value.length);
      return value.length < SHORTEST_INSIDE_WORD && /[^\W_]/.test(neighbours) ? value : "\0";
    });
  }
  return rest.replaceAll("\0", REDACTED);
}

export function statusWithoutSecretValues(status: Status, request: ApiRequest): Status {
  return JSON.parse(JSON.stringify(status), (key, value: unknown) =>
    key === "message" && typeof value === "string" ? withoutSecretValues(value, request) : value,
  ) as Status;
}

/** The body is a Secret, a merge patch of one, or a JSON patch. */
function valuesIn(body: unknown): string[] {
  if (Array.isArray(body)) {
    return body.flatMap((step: { path?: string; value?: unknown } | null) => {
      if (step?.path === "") return valuesIn(step.value);
      return /^\/(?:data|stringData)/.test(step?.path ?? "") ? scalarsIn(step?.value) : [];
    });
  }
  const { data, stringData } = (body ?? {}) as Record<string, unknown>;
  return scalarsIn([data, stringData]);
}

function scalarsIn(value: unknown): string[] {
  return typeof value === "object"
    ? Object.values(value ?? {}).flatMap(scalarsIn)
    : [`${(value as string | undefined) ?? ""}`];
}

/** Webhooks and gateways quote a value as text or as base64, trimmed or not, and often inside JSON. */
export function spellingsOf(value: string): string[] {
  const forms = [value, btoa(utf8Bytes(value))];
  try {
    forms.push(fromUtf8Bytes(atob(value)));
  } catch {
    // It is not base64.
  }
  return forms.flatMap((form) => {
    const quoted = JSON.stringify(form).slice(1, -1);
    // Go's JSON escapes these three too.
    const quotedByGo = quoted.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
    return [form, form.trim(), quoted, quotedByGo];
  });
}
