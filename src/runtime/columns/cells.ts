// What the server's Table has for a custom resource, computed from the object alone.
import {
  canonicalJson,
  checkOptions,
  goFloat,
  isContainer,
  type KindDescriptor,
  parseJson,
  type PrinterColumn,
} from "../../core/index.js";
import type { TableColumn } from "../dynamic/table.js";
import { ageOf } from "./age.js";
import { parsePaths, type Path } from "./path-syntax.js";
import { firstMatch, OtherInteger } from "./path-values.js";

/** Null where the object has no value of the column's type. */
export type Cell = string | number | boolean | null;

export interface CellOptions {
  /** The time from which ages are counted, as a `Date` or in milliseconds since 1970. Default: the present. */
  now?: Date | number | undefined;
}

/** Part of a descriptor, so that the plain ones of `--types-only` will do. */
type PrintedKind = Pick<
  KindDescriptor,
  "apiVersion" | "kind" | "printerColumns" | "printerColumnsUnknown" | "builtin"
>;

interface Column extends PrinterColumn {
  readonly paths: readonly Path[];
}

const NAME: PrinterColumn = { name: "Name", type: "string", format: "name", jsonPath: ".metadata.name" };
const AGE: PrinterColumn = { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" };

const parsedColumns = /* @__PURE__ */ new WeakMap<readonly PrinterColumn[], readonly Column[]>();

/** The headings for `cellsOf`: Name, and then the kind's printer columns, or Age if it has none. */
export function columnsOf(kind: PrintedKind): TableColumn[] {
  return tableColumns("columnsOf", kind).map(
    ({ name, type, format = "", description = "", priority = 0 }) => ({
      name,
      type,
      format,
      description,
      priority,
    }),
  );
}

/** The object's row of the server's Table: a value for each of `columnsOf(kind)`. Throws for a built-in kind. */
export function cellsOf<
  Kind extends PrintedKind,
  Value extends { readonly apiVersion: Kind["apiVersion"]; readonly kind: Kind["kind"] },
>(kind: Kind, object: Value, options: CellOptions = {}): Cell[] {
  checkOptions("cellsOf", options, ["now"]);
  const now = Number(options.now ?? Date.now());
  if (!Number.isFinite(now)) throw new TypeError("cellsOf: now must be a Date, or milliseconds since 1970");
  const cells = tableColumns("cellsOf", kind).map(({ type, paths }) =>
    cellFor(type, firstMatch(paths, object), now),
  );
  // By way of JSON, as a Table comes, so that large integers keep their digits in the same way.
  return parseJson(canonicalJson(cells)) as Cell[];
}

function tableColumns(caller: string, kind: PrintedKind): readonly Column[] {
  const { printerColumns } = kind;
  if (kind.builtin || kind.printerColumnsUnknown) {
    const cause = kind.builtin
      ? "is built in, so the server's own code makes its columns"
      : "was generated from OpenAPI, which lacks printer columns";
    throw new TypeError(`${caller}: ${kind.kind} ${cause}; ask the server, with a DynamicClient's listTable`);
  }
  let columns = parsedColumns.get(printerColumns);
  if (columns === undefined) {
    columns = parseColumns([NAME, ...(printerColumns.length > 0 ? printerColumns : [AGE])]);
    parsedColumns.set(printerColumns, columns);
  }
  return columns;
}

/** The server takes a CRD with a path that it cannot parse, and ends the Table before that column. */
function parseColumns(declared: readonly PrinterColumn[]): Column[] {
  const columns: Column[] = [];
  try {
    for (const column of declared) columns.push({ ...column, paths: parsePaths(column.jsonPath) });
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  return columns;
}

function cellFor(type: string, value: unknown, now: number): Cell | bigint {
  if (value === undefined) return null;
  if (type === "string") return textOf(OtherInteger.unwrap(value));
  if (type === "date") return typeof value === "string" ? ageOf(value, now) : null;
  if (type === "boolean") return typeof value === "boolean" ? value : null;
  if (typeof value !== "bigint" && typeof value !== "number") return null;
  if (type === "number") return Number(value);
  if (typeof value === "bigint") return value;
  // Go on x86 makes the least integer of a float that is out of range.
  return Math.abs(value) < 2 ** 63 ? Math.trunc(value) : -(2n ** 63n);
}

function textOf(value: unknown): string {
  if (value === null) return "<no value>";
  if (typeof value === "number") return goFloat(value);
  if (!isContainer(value)) return String(value as string | bigint | boolean);
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return canonicalJson(value).replace(/[<>&\u2028\u2029]/g, escape);
}
