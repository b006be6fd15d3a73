// A container's requests and limits.
import {
  type Fault,
  fieldOf,
  invalid,
  type JsonObject,
  nanosOf,
  readQuantity,
  required,
} from "../../core/index.js";
import { faultIf } from "./checks.js";

const STANDARD = /^(?:cpu|memory|ephemeral-storage|hugepages-.+)$/;

export function amountOf(quantity: unknown): bigint {
  const amount = readQuantity(quantity as string);
  return amount === undefined ? 0n : nanosOf(amount);
}

/** Such as `nvidia.com/gpu`. */
function isExtended(name: string): boolean {
  return name.includes("/") && !name.includes("kubernetes.io/");
}

export function checkResources(resources: unknown, at: string): Fault[] {
  const [limits, requests] = ["limits", "requests"].map(
    (key) => (fieldOf(resources, key) ?? {}) as JsonObject,
  );
  return [
    ...checkAmounts(limits!, `${at}.limits`),
    ...checkAmounts(requests!, `${at}.requests`),
    ...Object.entries(requests!).flatMap(([name, request]) =>
      checkRequest(name, request, fieldOf(limits, name), at),
    ),
  ];
}

function checkAmounts(amounts: JsonObject, at: string): Fault[] {
  return Object.entries(amounts).flatMap(([name, amount]) => {
    const path = `${at}[${name}]`;
    if (!name.includes("/") && !STANDARD.test(name))
      return [invalid(path, name, "must be a standard resource type or fully qualified")];
    if (amountOf(amount) < 0n) return [invalid(path, amount, "must be greater than or equal to 0")];
    const isFraction = amountOf(amount) % amountOf("1") !== 0n;
    return faultIf(isExtended(name) && isFraction, invalid(path, amount, "must be an integer"));
  });
}

function checkRequest(name: string, request: unknown, limit: unknown, at: string): Fault[] {
  const isExact = isExtended(name) || name.startsWith("hugepages-");
  if (limit === undefined)
    return faultIf(isExact, required(`${at}.limits`, "Limit must be set for non overcommitable resources"));
  const excess = amountOf(request) - amountOf(limit);
  const rule = `must be ${isExact ? "" : "less than or "}equal to ${name} limit of ${limit as string}`;
  return faultIf(isExact ? excess !== 0n : excess > 0n, invalid(`${at}.requests`, request, rule));
}
