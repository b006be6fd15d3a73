// ConfigMaps and Secrets. No fault here may quote a value.
import {
  type Fault,
  fieldOf,
  forbidden,
  invalid,
  isEqual,
  isObject,
  required,
  tooLong,
  withoutValue,
} from "../../core/index.js";
import { byteLength } from "../addresses.js";
import { checkName } from "../metadata.js";
import type { NameRule } from "../names.js";
import { checkUnchanged, faultIf, type KindRules } from "./checks.js";
import type { ApiObject } from "./objects.js";

type Data = Readonly<Record<string, string>>;

const MOST_BYTES = 1024 * 1024;
const ACCOUNT_ANNOTATION = "kubernetes.io/service-account.name";

const dataAt = (object: ApiObject, field: string): Data => (object[field] ?? {}) as Data;

function sizeOf(data: Data, measure: (value: string) => number): number {
  return Object.values(data).reduce((sum, value) => sum + measure(value), 0);
}

const decodedLength = (base64: string): number => atob(base64).length;

export const keyRule: NameRule = (key) =>
  /^(?!\.$|\.\.)[\w.-]{1,253}$/.test(key)
    ? undefined
    : "a valid config key must consist of letters, digits, '-', '_' or '.'";

function checkData(object: ApiObject, old: ApiObject | undefined, fields: readonly string[]): Fault[] {
  const faults = fields.flatMap((field) =>
    Object.keys(dataAt(object, field)).flatMap((key) => checkName(`${field}[${key}]`, key, keyRule)),
  );
  const changed = old?.["immutable"]
    ? ["immutable", ...fields].filter((field) => !isEqual(object[field], old[field]))
    : [];
  return [
    ...faults,
    ...changed.map((field) => forbidden(field, "field is immutable when `immutable` is set")),
  ];
}

export const CONFIG_MAP: KindRules = {
  check(configMap, old) {
    const [texts, bytes] = [dataAt(configMap, "data"), dataAt(configMap, "binaryData")];
    return [
      ...checkData(configMap, old, ["data", "binaryData"]),
      ...Object.keys(texts)
        .filter((key) => Object.hasOwn(bytes, key))
        .map((key) => invalid(`data[${key}]`, key, "duplicate of key present in binaryData")),
      ...faultIf(
        sizeOf(texts, byteLength) + sizeOf(bytes, decodedLength) > MOST_BYTES,
        tooLong("", MOST_BYTES),
      ),
    ];
  },
};

export const SECRET: KindRules = {
  check: (secret, old) => [
    ...checkUnchanged(secret, old, ["type"]),
    ...checkData(secret, old, ["data"]),
    ...faultIf(sizeOf(dataAt(secret, "data"), decodedLength) > MOST_BYTES, tooLong("data", MOST_BYTES)),
    ...checkSecretType(secret),
  ],
};

function checkSecretType(secret: ApiObject): Fault[] {
  const data = dataAt(secret, "data");
  const missing = (...keys: string[]): Fault[] =>
    keys.filter((key) => data[key] === undefined).map((key) => required(`data[${key}]`));
  const checkJson = (key: string): Fault[] =>
    data[key] === undefined
      ? missing(key)
      : faultIf(!isJsonObject(atob(data[key])), withoutValue(`data[${key}]`, "must be a JSON object"));
  switch (secret["type"]) {
    case "kubernetes.io/tls":
      return missing("tls.crt", "tls.key");
    case "kubernetes.io/basic-auth":
      return (data["username"] ?? data["password"]) === undefined ? missing("username", "password") : [];
    case "kubernetes.io/ssh-auth":
      return faultIf(!data["ssh-privatekey"], required("data[ssh-privatekey]"));
    case "kubernetes.io/dockercfg":
      return checkJson(".dockercfg");
    case "kubernetes.io/dockerconfigjson":
      return checkJson(".dockerconfigjson");
    case "kubernetes.io/service-account-token":
      return faultIf(
        !fieldOf(secret.metadata.annotations, ACCOUNT_ANNOTATION),
        required(`metadata.annotations[${ACCOUNT_ANNOTATION}]`),
      );
    default:
      return [];
  }
}

function isJsonObject(text: string): boolean {
  try {
    return isObject(JSON.parse(text) ?? {});
  } catch {
    return false;
  }
}
