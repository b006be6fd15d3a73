import type { Kind, PrinterColumn, Subresources } from "../model.js";
import type { ValuePath } from "../documents/parse.js";
import { type Checker, type Expected, type Fields, fieldTable } from "./checker.js";
import { checkName } from "./names.js";

/** What v1beta1 may state once for all versions, and v1 states in each. */
export const PER_VERSION: Record<string, Expected> = {
  subresources: "map",
  additionalPrinterColumns: "list",
  selectableFields: "list",
};

const VERSION = fieldTable({
  name: "string",
  served: "boolean",
  storage: "boolean",
  deprecated: "boolean",
  deprecationWarning: "string",
  schema: "map",
  ...PER_VERSION,
});
const VALIDATION = fieldTable({ openAPIV3Schema: "map" });
const SUBRESOURCES = fieldTable({ status: "map", scale: "map" });
const SCALE = fieldTable({
  specReplicasPath: "string",
  statusReplicasPath: "string",
  labelSelectorPath: "string",
});
const SELECTABLE = fieldTable({ jsonPath: "string" });
const COLUMN = fieldTable({
  name: "string",
  type: "string",
  jsonPath: "string",
  JSONPath: "string",
  description: "string",
  format: "string",
  priority: "number",
});

interface Located<T = unknown> {
  value: T;
  path: ValuePath;
}

interface WireVersion extends Fields {
  name: string;
  served: boolean;
  storage?: boolean;
  deprecated?: boolean;
  deprecationWarning?: string;
}

export interface Version extends Pick<
  Kind,
  "version" | "served" | "storage" | "deprecated" | "subresources" | "printerColumns" | "selectableFields"
> {
  /** Not yet checked. */
  schema: Located | undefined;
  path: ValuePath;
}

/** `spec` has been checked, so it holds v1beta1's shared fields only if the CRD is v1beta1. */
export function readVersions(checker: Checker, spec: Fields): Version[] {
  const listed = spec.versions as unknown[] | undefined;
  if (!listed?.length) {
    if (typeof spec.version === "string") {
      checkName(checker, ["spec", "version"], spec.version, "label");
      return [readVersion(checker, spec, { name: spec.version, served: true, storage: true }, ["spec"])];
    }
    checker.error(
      ["spec", "versions"],
      "spec.versions lists no version",
      "add one, with name, served, storage and schema",
    );
    return [];
  }
  const names = new Set<string>();
  return listed.flatMap((value, index) => {
    const path = ["spec", "versions", index];
    const version = checker.section<WireVersion>(value, path, VERSION, ["name", "served"]);
    if (version === undefined) return [];
    checkName(checker, [...path, "name"], version.name, "label");
    if (names.has(version.name)) checker.error(path, `version ${version.name} is listed twice`, "remove one");
    names.add(version.name);
    return [readVersion(checker, spec, version, path)];
  });
}

function readVersion(checker: Checker, spec: Fields, version: WireVersion, path: ValuePath): Version {
  const field = (key: string, sharedKey = key): Located | undefined => {
    if (version[key] !== undefined) return { value: version[key], path: [...path, key] };
    return spec[sharedKey] === undefined ? undefined : { value: spec[sharedKey], path: ["spec", sharedKey] };
  };
  const items = <T>(key: string, read: (item: Located) => T | undefined): T[] => {
    const list = field(key) as Located<unknown[]> | undefined;
    return list?.value.flatMap((value, index) => read({ value, path: [...list.path, index] }) ?? []) ?? [];
  };
  return {
    version: version.name,
    served: version.served,
    storage: version.storage ?? false,
    deprecated: version.deprecated ? { warning: version.deprecationWarning } : undefined,
    subresources: readSubresources(checker, field("subresources")),
    printerColumns: items("additionalPrinterColumns", (item) => readColumn(checker, item)),
    selectableFields: items("selectableFields", (item) =>
      checker
        .section<{ jsonPath: string }>(item.value, item.path, SELECTABLE, ["jsonPath"])
        ?.jsonPath.replace(/^\./, ""),
    ),
    schema: findSchema(checker, field("schema", "validation")),
    path,
  };
}

function findSchema(checker: Checker, holder: Located | undefined): Located | undefined {
  const value = holder && checker.section<Fields>(holder.value, holder.path, VALIDATION)?.openAPIV3Schema;
  return holder && value ? { value, path: [...holder.path, "openAPIV3Schema"] } : undefined;
}

function readSubresources(checker: Checker, located: Located | undefined): Subresources {
  if (located === undefined) return {};
  const { status, scale } = checker.section<Fields>(located.value, located.path, SUBRESOURCES) ?? {};
  if ((located.value as Fields).status === null) {
    const message = "subresources.status is empty, which Kubernetes reads as no status subresource";
    checker.warn([...located.path, "status"], message, "write status: {} to have one");
  }
  const required = ["specReplicasPath", "statusReplicasPath"];
  const paths = scale
    ? checker.section<object>(scale, [...located.path, "scale"], SCALE, required)
    : undefined;
  return { ...(status ? { status: true } : {}), ...(paths ? { scale: paths } : {}) };
}

function readColumn(checker: Checker, { value, path }: Located): PrinterColumn | undefined {
  const column = checker.section<PrinterColumn & { JSONPath?: string }>(value, path, COLUMN, [
    "name",
    "type",
  ]);
  if (column === undefined) return undefined;
  const { JSONPath, ...rest } = column;
  const jsonPath = JSONPath ?? (rest.jsonPath as string | undefined);
  if (jsonPath === undefined) return void checker.mismatch([...path, "jsonPath"], undefined, "string");
  return { ...rest, jsonPath };
}
