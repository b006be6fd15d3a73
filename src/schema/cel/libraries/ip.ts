// Kubernetes' IP address library.
import { attempt, CelError, fail } from "../errors.js";
import { goQuote } from "../go-text.js";
import { type Library, parser } from "../overload.js";
import { Boxed, type Equality, type Value } from "../values.js";

export class Ip extends Boxed {
  readonly width: 32 | 128;
  readonly bits: bigint;

  constructor(width: 32 | 128, bits: bigint) {
    super();
    this.width = width;
    this.bits = bits;
  }

  get kind(): string {
    return "ip";
  }

  equals(other: Value): Equality {
    return other instanceof Ip ? other.width === this.width && other.bits === this.bits : undefined;
  }

  /** The first bits, as a number. */
  prefix(length: number): bigint {
    return this.bits >> BigInt(this.width - length);
  }

  get isMapped(): boolean {
    return this.width === 128 && this.prefix(96) === 0xffffn;
  }

  /** The canonical text of RFC 5952. */
  override toString(): string {
    const [count, size, radix] = this.width === 32 ? [4, 8, 10] : [8, 16, 16];
    const fields = Array.from({ length: count }, (_, index) =>
      BigInt.asUintN(size, this.prefix((index + 1) * size)).toString(radix),
    );
    if (this.width === 32) return fields.join(".");
    const text = fields.join(":");
    const [zeros] = (text.match(/\b0(?::0)+\b/g) ?? []).sort((first, second) => second.length - first.length);
    return zeros === undefined ? text : text.replace(new RegExp(`:?\\b${zeros}\\b:?`), "::");
  }
}

type Refuse = (cause: string, at?: string) => never;

function readIpv4(text: string, refuse: Refuse): bigint {
  const octets = text.split(".");
  let [bits, offset] = [0n, 0];
  for (const [index, octet] of octets.entries()) {
    const [digits] = /^\d*/.exec(octet)!;
    if (/^0\d/.test(digits)) refuse("IPv4 field has octet with leading zero");
    if (Number(digits) > 255) refuse("IPv4 field has value >255");
    if (digits !== octet) refuse("unexpected character", text.slice(offset + digits.length));
    offset += octet.length;
    if (index < octets.length - 1) {
      if (octet === "" || offset === text.length - 1)
        refuse("IPv4 field must have at least one digit", text.slice(offset));
      if (index === 3) refuse("IPv4 address too long");
    }
    offset++;
    bits = (bits << 8n) | BigInt(digits);
  }
  return octets.length === 4 ? bits : refuse("IPv4 address too short");
}

function readIpv6(text: string, refuse: Refuse): bigint {
  const groups: bigint[] = [];
  let gap = text.startsWith("::") ? 0 : undefined;
  let rest = text.slice(gap === undefined ? 0 : 2);
  for (let isDone = gap === 0 && rest === ""; !isDone && groups.length < 8; isDone = rest === "") {
    const [digits] = /^[\da-f]*/i.exec(rest)!;
    if (digits.length > 4) refuse("each group must have 4 or less digits", rest);
    if (digits === "") refuse("each colon-separated field must have at least one digit", rest);
    if (rest[digits.length] === ".") {
      if (gap === undefined && groups.length !== 6)
        refuse("embedded IPv4 address must replace the final 2 fields of the address", rest);
      if (groups.length > 6)
        refuse("too many hex fields to fit an embedded IPv4 at the end of the address", rest);
      const bits = readIpv4(rest, refuse);
      groups.push(bits >> 16n, bits & 0xffffn);
      rest = "";
      break;
    }
    groups.push(BigInt(`0x${digits}`));
    rest = rest.slice(digits.length);
    if (rest === "") break;
    if (!rest.startsWith(":")) refuse("unexpected character, want colon", rest);
    if (rest === ":") refuse("colon must be followed by more characters", rest);
    rest = rest.slice(1);
    if (!rest.startsWith(":")) continue;
    if (gap !== undefined) refuse("multiple :: in address", rest);
    [gap, rest] = [groups.length, rest.slice(1)];
  }
  if (rest !== "") refuse("trailing garbage after address", rest);
  if (gap === undefined && groups.length < 8) refuse("address string too short");
  if (gap !== undefined && groups.length === 8) refuse("the :: must expand to at least one field of zeros");
  groups.splice(gap ?? 0, 0, ...Array.from({ length: 8 - groups.length }, () => 0n));
  return groups.reduce((bits, group) => (bits << 16n) | group);
}

/** Fails with the message of Go's `netip`, after `context`. A zone is checked and left out. */
export function parseAddress(text: string, context: string): Ip {
  const refuse: Refuse = (cause, at) =>
    fail(`${context}ParseAddr(${goQuote(text)}): ${cause}${at ? ` (at ${goQuote(at)})` : ""}`);
  const [separator] = /[.:%]/.exec(text) ?? [];
  if (separator === ".") return new Ip(32, readIpv4(text, refuse));
  if (separator !== ":") refuse(separator ? "missing IPv6 address" : "unable to parse IP");
  if (text.indexOf("%") === text.length - 1) refuse("zone must be a non-empty string");
  return new Ip(128, readIpv6(text.split("%")[0]!, refuse));
}

export function parseIp(text: string): Ip {
  const ip = parseAddress(text, `IP Address ${goQuote(text)} parse error during conversion from string: `);
  if (text.includes("%")) fail(`IP address ${goQuote(text)} with zone value is not allowed`);
  return ip.isMapped ? fail(`IPv4-mapped IPv6 address ${goQuote(text)} is not allowed`) : ip;
}

function isLoopback(ip: Ip): boolean {
  return ip.width === 32 ? ip.prefix(8) === 127n : ip.bits === 1n;
}

function isLinkLocalUnicast(ip: Ip): boolean {
  return ip.width === 32 ? ip.prefix(16) === 0xa9fen : ip.prefix(10) === 0xfe80n >> 6n;
}

function isGlobalUnicast(ip: Ip): boolean {
  const isGroup = ip.width === 32 ? ip.prefix(4) === 0xen || ip.bits === 0xffffffffn : ip.prefix(8) === 0xffn;
  return ip.bits !== 0n && !isGroup && !isLoopback(ip) && !isLinkLocalUnicast(ip);
}

export const ips: Library = {
  "ip(string): ip": parser(parseIp),
  "isIP(string): bool": parser((text: string) => !(attempt(() => parseIp(text)) instanceof CelError)),
  "ip.isCanonical(string): bool": parser((text: string) => parseIp(text).toString() === text),
  "string(ip): string": { run: (ip: Ip) => ip.toString(), steps: 800 },
  "(ip).family(): int": ({ width }: Ip) => (width === 32 ? 4n : 6n),
  "(ip).isUnspecified(): bool": ({ bits }: Ip) => bits === 0n,
  "(ip).isLoopback(): bool": isLoopback,
  "(ip).isLinkLocalMulticast(): bool": (ip: Ip) =>
    ip.width === 32 ? ip.prefix(24) === 0xe00000n : (ip.prefix(16) & 0xff0fn) === 0xff02n,
  "(ip).isLinkLocalUnicast(): bool": isLinkLocalUnicast,
  "(ip).isGlobalUnicast(): bool": isGlobalUnicast,
};
