import type { ListMeta, StoredMeta } from "../../core/index.js";

export interface TableColumn {
  name: string;
  /** `string`, `integer`, `number`, `boolean` or `date`. */
  type: string;
  format: string;
  description: string;
  /** Above 0 for the columns that kubectl shows only with `-o wide`. */
  priority: number;
}

export interface TableRow {
  /** One for each column; null where the object has no value. */
  cells: unknown[];
  /** The object's metadata, the whole object, or null: see `includeObject`. */
  object: { apiVersion: string; kind: string; metadata: StoredMeta; [field: string]: unknown } | null;
}

/** What `kubectl get` prints, as the server computes it from the kind's printer columns. */
export interface Table {
  metadata: ListMeta;
  columnDefinitions: TableColumn[];
  rows: TableRow[];
}

export interface TableOptions {
  /** What each row carries besides its cells. Default: `Metadata`. */
  includeObject?: "None" | "Metadata" | "Object" | undefined;
}

/** With no fallback to plain JSON, so that a server without tables answers 406. */
export const ACCEPT_TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io";
