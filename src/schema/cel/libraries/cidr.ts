// Kubernetes' CIDR library.
import { attempt, CelError, fail } from "../errors.js";
import { goQuote } from "../go-text.js";
import { type Library, parser } from "../overload.js";
import { Boxed, type Equality, type Value } from "../values.js";
import { Ip, parseAddress, parseIp } from "./ip.js";

class Cidr extends Boxed {
  /** As it was written: the bits after the prefix may be set. */
  readonly ip: Ip;
  readonly length: number;

  constructor(ip: Ip, length: number) {
    super();
    this.ip = ip;
    this.length = length;
  }

  get kind(): string {
    return "cidr";
  }

  equals(other: Value): Equality {
    return other instanceof Cidr ? other.length === this.length && other.ip.equals(this.ip) : undefined;
  }
}

const CONTEXT = "network address parse error during conversion from string: ";

function parseCidr(text: string): Cidr {
  const context = `${CONTEXT}${CONTEXT}netip.ParsePrefix(${goQuote(text)}): `;
  const slash = text.lastIndexOf("/");
  if (slash < 0) fail(`${context}no '/'`);
  const [address, length] = [text.slice(0, slash), text.slice(slash + 1)];
  const ip = parseAddress(address, context);
  if (address.includes("%")) fail(`${context}IPv6 zones cannot be present in a prefix`);
  if (!/^(?:0|[1-9]\d*)$/.test(length) || Number(length) >= 2 ** 63)
    fail(`${context}bad bits after slash: ${goQuote(length)}`);
  if (Number(length) > ip.width) fail(`${context}prefix length out of range`);
  if (ip.isMapped) fail(`${CONTEXT}IPv4-mapped IPv6 address ${goQuote(text)} is not allowed`);
  return new Cidr(ip, Number(length));
}

function containsIp({ ip, length }: Cidr, other: Ip): boolean {
  return other.width === ip.width && other.prefix(length) === ip.prefix(length);
}

function containsCidr(cidr: Cidr, other: Cidr): boolean {
  return cidr.length <= other.length && containsIp(cidr, other.ip);
}

/** The server loses the cause when this argument is no address. */
function ipArgument(text: string): Ip {
  const ip = attempt(() => parseIp(text));
  return ip instanceof CelError ? fail("no such overload") : ip;
}

function masked({ ip, length }: Cidr): Cidr {
  return new Cidr(new Ip(ip.width, ip.prefix(length) << BigInt(ip.width - length)), length);
}

export const cidrs: Library = {
  "cidr(string): cidr": parser(parseCidr),
  "isCIDR(string): bool": parser((text: string) => !(attempt(() => parseCidr(text)) instanceof CelError)),
  "string(cidr): string": { run: ({ ip, length }: Cidr) => `${ip.toString()}/${length}`, steps: 800 },
  "(cidr).containsIP(ip): bool": containsIp,
  "(cidr).containsIP(string): bool": {
    run: (cidr: Cidr, text: string) => containsIp(cidr, ipArgument(text)),
    steps: 600,
  },
  "(cidr).containsCIDR(cidr): bool": containsCidr,
  "(cidr).containsCIDR(string): bool": {
    run: (cidr: Cidr, text: string) => containsCidr(cidr, parseCidr(text)),
    steps: 600,
  },
  "(cidr).ip(): ip": ({ ip }: Cidr) => ip,
  "(cidr).prefixLength(): int": ({ length }: Cidr) => BigInt(length),
  "(cidr).masked(): cidr": masked,
  "(cidr).isMask(): bool": { run: (cidr: Cidr) => masked(cidr).equals(cidr) === true, since: "1.38" },
};
