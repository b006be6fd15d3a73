import { parseGoDuration } from "../core/index.js";
import {
  hasStrayColon,
  isCidr,
  isEmail,
  isHostname,
  isIpv4,
  isIpv6,
  isMac,
  isRequestUri,
} from "./addresses.js";
import { isAtLeast, type KubernetesVersion, NEWEST_KUBERNETES } from "./kubernetes-version.js";
import { labelRule, subdomainRule } from "./names.js";

type Check = (text: string, kubernetes: KubernetesVersion) => boolean;

// JSON Schema libraries define these formats differently from Kubernetes, whose verdict is the one that counts.
const FORMATS: Readonly<Record<string, Check>> = {
  bsonobjectid: (text) => /^[\da-f]{24}$/i.test(text),
  byte: (text) => text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text),
  cidr: isCidr,
  creditcard: isCreditCard,
  date: isDate,
  datetime: isDateTime,
  duration: isDuration,
  email: isEmail,
  hexcolor: (text) => /^#?(?:[\da-f]{3}){1,2}$/i.test(text),
  hostname: isHostname,
  ipv4: isIpv4,
  ipv6: isIpv6,
  isbn: (text) => isIsbn10(text) || isIsbn13(text),
  isbn10: isIsbn10,
  isbn13: isIsbn13,
  k8slongname: (text) => subdomainRule(text) === undefined,
  k8sshortname: (text) => labelRule(text) === undefined,
  // Go 1.26, with which 1.36 is built, also reads bare digits.
  mac: (text, kubernetes) =>
    isMac(text) || (isAtLeast(kubernetes, "1.36") && /^(?:[\da-f]{12}|[\da-f]{16}|[\da-f]{40})$/i.test(text)),
  rgbcolor: isRgbColor,
  ssn: (text) => /^\d{3}[- ]\d{2}[- ]\d{4}$/.test(text),
  // Go 1.26 refuses a second colon in the host of a web address.
  uri: (text, kubernetes) => isRequestUri(text) && !(isAtLeast(kubernetes, "1.36") && hasStrayColon(text)),
  uuid: (text) => uuidDigits(text) !== undefined,
  uuid3: (text) => uuidDigits(text)?.[12] === "3",
  uuid4: (text) => /^.{12}4...[89ab]/i.test(uuidDigits(text) ?? ""),
  uuid5: (text) => /^.{12}5...[89ab]/i.test(uuidDigits(text) ?? ""),
};

function checkOf(format: string, kubernetes: KubernetesVersion): Check | undefined {
  const name = format.replaceAll("-", "");
  // 1.34 has these, but a server checks only the formats that the release before it knew.
  if (name.startsWith("k8s") && !isAtLeast(kubernetes, "1.35")) return undefined;
  return Object.hasOwn(FORMATS, name) ? FORMATS[name] : undefined;
}

export function isKnownFormat(format: string, kubernetes: KubernetesVersion): boolean {
  return checkOf(format, kubernetes) !== undefined;
}

/** True for a format that the server does not know, as it is there. */
export function matchesFormat(
  format: string,
  text: string,
  kubernetes: KubernetesVersion = NEWEST_KUBERNETES,
): boolean {
  return checkOf(format, kubernetes)?.(text, kubernetes) ?? true;
}

function uuidDigits(text: string): string | undefined {
  return /^[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text) ? text.replaceAll("-", "") : undefined;
}

function isDate(text: string): boolean {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(text);
}

function isDateTime(text: string): boolean {
  const [date = "", time = ""] = text.toLowerCase().split("t");
  return isDate(date) && /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:.\d+)?(?:z|[+-]\d\d:\d\d)$/.test(time);
}

/** Go's syntax, or any text with a count and a unit in it (`3 days`). */
function isDuration(text: string): boolean {
  if (parseGoDuration(text) !== undefined) return true;
  const unit = /^(?:(?:[nuµm]?s|m|hr?|d|wk?)$|nano|micro|milli|sec|min|hour|day|week)/i;
  return [...text.matchAll(/\d[ \t\n\f\r]*([A-Za-zµ]+)/g)].some(([, word = ""]) => unit.test(word));
}

function isRgbColor(text: string): boolean {
  const channels = /^rgb\((.*)\)$/s.exec(text)?.[1]?.split(",") ?? [];
  const isChannel = (channel: string): boolean =>
    /^\s*(?:0|[1-9]\d*)\s*$/.test(channel) && Number(channel) < 256;
  return channels.length === 3 && channels.every(isChannel);
}

function checksum(digits: string, weigh: (digit: number, index: number) => number): number {
  return digits
    .split("")
    .reduce((sum, digit, index) => sum + weigh(digit === "X" ? 10 : Number(digit), index), 0);
}

function isIsbn10(text: string): boolean {
  const digits = text.replace(/[\s-]/g, "");
  return /^\d{9}[\dX]$/.test(digits) && checksum(digits, (digit, index) => digit * (index + 1)) % 11 === 0;
}

function isIsbn13(text: string): boolean {
  const digits = text.replace(/[\s-]/g, "");
  return (
    /^\d{13}$/.test(digits) && checksum(digits, (digit, index) => digit * (index % 2 ? 3 : 1)) % 10 === 0
  );
}

function isCreditCard(text: string): boolean {
  const digits = text.replace(/\D/g, "");
  const issuers: Record<number, RegExp> = {
    13: /^4/,
    14: /^3(?:0[0-5]|[68])/,
    15: /^(?:3[47]|2131|1800)/,
    16: /^(?:4|5[1-5]|6011|65|35)/,
  };
  const luhn = (digit: number, index: number): number =>
    (digits.length - index) % 2 === 1 ? digit : digit * 2 - (digit > 4 ? 9 : 0);
  return issuers[digits.length]?.test(digits) === true && checksum(digits, luhn) % 10 === 0;
}
