// Network addresses, as Go's standard library reads them.

/** Kubernetes allows leading zeros in an IPv4 address or a CIDR, which Go itself does not. */
type Zeros = "leading zeros" | "no leading zeros";

function isDottedQuad(text: string, zeros: Zeros): boolean {
  const parts = text.split(".");
  const digits = zeros === "leading zeros" ? /^\d+$/ : /^(?:0|[1-9]\d*)$/;
  return parts.length === 4 && parts.every((part) => digits.test(part) && Number(part) <= 255);
}

function isColonHex(text: string, zeros: Zeros): boolean {
  const tail = text.slice(text.lastIndexOf(":") + 1);
  const hex = isDottedQuad(tail, zeros) ? `${text.slice(0, -tail.length)}0:0` : text;
  const halves = hex.split("::");
  const groups = halves.flatMap((half) => (half === "" ? [] : half.split(":")));
  const group = zeros === "leading zeros" ? /^0*[\da-f]{1,4}$/i : /^[\da-f]{1,4}$/i;
  if (!groups.every((digits) => group.test(digits))) return false;
  return halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8;
}

export function isIpv4(text: string): boolean {
  return isDottedQuad(text, "leading zeros") || (text.includes(".") && isColonHex(text, "leading zeros"));
}

export function isIpv6(text: string): boolean {
  return isColonHex(text, "no leading zeros");
}

export function isCidr(text: string): boolean {
  const [, address = "", bits] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  if (isDottedQuad(address, "leading zeros")) return Number(bits) <= 32;
  return isColonHex(address, "leading zeros") && Number(bits) <= 128;
}

export function isMac(text: string): boolean {
  const wellFormed = /^[\da-f]{2}([:-])(?:[\da-f]{2}\1)*[\da-f]{2}$|^(?:[\da-f]{4}\.)+[\da-f]{4}$/i.test(
    text,
  );
  return wellFormed && [12, 16, 40].includes(text.replace(/[:.-]/g, "").length);
}

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

export function isHostname(text: string): boolean {
  const labels = text.split(".");
  if (byteLength(text) > 255 || labels.some((label) => byteLength(label) > 63)) return false;
  // The server allows a name without dots a hyphen only in second place.
  if (labels.length === 1) return /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u.test(text);
  const topLevel = labels.pop()!;
  return (
    /^\p{L}{2,}$/u.test(topLevel) && labels.every((label) => /^(?!-)[\d\p{S}\p{L}-]+(?<!-)$/u.test(label))
  );
}

const BAD_ESCAPE = /%(?![\da-f]{2})/i;

/** An absolute URL or an absolute path. */
export function isRequestUri(text: string): boolean {
  if (/[^ -~\u0080-\uffff]/.test(text)) return false;
  const [, scheme, rest = ""] = /^([a-z][a-z\d+.-]*:)?([^?]*)/i.exec(text) ?? [];
  if (!rest.startsWith("/")) return scheme !== undefined || text === "*";
  const [, authority = "", path = rest] = (scheme && /^\/\/([^/]*)(.*)$/s.exec(rest)) || [];
  return isAuthority(authority) && !BAD_ESCAPE.test(path);
}

/** Whether the host of a web address, other than an IPv6 address, has a colon before that of its port. */
export function hasStrayColon(uri: string): boolean {
  const authority = /^https?:\/\/([^/?]*)/i.exec(uri)?.[1] ?? "";
  const host = authority.slice(authority.lastIndexOf("@") + 1);
  return !host.startsWith("[") && host.indexOf(":") !== host.lastIndexOf(":");
}

function isAuthority(authority: string): boolean {
  const at = authority.lastIndexOf("@");
  const [user, host] = [authority.slice(0, Math.max(at, 0)), authority.slice(at + 1)];
  if (!/^[\w.:~!$&'()*+,;=%@-]*$/.test(user) || BAD_ESCAPE.test(user)) return false;
  if (host.startsWith("[")) {
    const [, address] = /^\[([^\]%]*)(?:%25[^\]]+)?\](?::\d*)?$/.exec(host) ?? [];
    return address !== undefined && isIpv6(address);
  }
  if (host.includes(":") && !/:\d*$/.test(host)) return false;
  return /^(?:[\w.~!$&'()*+,;=:[\]<>"\u0080-\uffff-]|%25|%[89a-f][\da-f])*$/i.test(host);
}

const ATOM = "[\\w!#$%&'*+/=?^`{|}~\\u0080-\\uffff-]+";
const QUOTED = '"(?:[^"\\\\\\r\\n]|\\\\.)+"';

/** One mailbox of RFC 5322, with or without a display name. */
export function isEmail(text: string): boolean {
  const dotted = `${ATOM}(?:\\.${ATOM})*`;
  const address = new RegExp(`^[ \\t]*(?:${dotted}|${QUOTED})@[ \\t]*(?:${dotted}|\\[([\\da-fA-F.:]+)\\])$`);
  const bare = text.replace(/\([^()]*\)[ \t]*$/, "").trimEnd();
  const [, name = "", inner = bare] = /^((?:[^"<]|"(?:[^"\\]|\\.)*")*)<(.*)>$/.exec(bare) ?? [];
  if (/[@,:;>[\]\\]/.test(name.replace(/"(?:[^"\\]|\\.)*"/g, ""))) return false;
  const match = address.exec(inner);
  const literal = match?.[1];
  return (
    match !== null && (literal === undefined || isDottedQuad(literal, "no leading zeros") || isIpv6(literal))
  );
}
