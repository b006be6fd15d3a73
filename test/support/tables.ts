import { expect } from "vitest";
import {
  cellsOf,
  columnsOf,
  DynamicClient,
  type KindDescriptor,
  stringifyJson,
  type Transport,
} from "../../src/runtime/public.js";

type Kind = Pick<KindDescriptor, "apiVersion" | "kind" | "group" | "version" | "plural" | "printerColumns">;

/** Compares the headings and every cell with the server's Table of the kind, and returns its rows' cells. */
export async function compareWithTable(transport: Transport, kind: Kind): Promise<unknown[][]> {
  const { group, version, plural: resource } = kind;
  const client = new DynamicClient(transport).resource({ group, version, resource });
  const asked = Date.now();
  const { columnDefinitions, rows } = await client.listTable({ includeObject: "Object" });
  const answered = Date.now() + 1;
  const withoutDescription = (column: object) => ({ ...column, description: undefined });
  expect
    .soft(
      columnsOf(kind).map(withoutDescription),
      kind.printerColumns[columnDefinitions.length - 1]?.jsonPath,
    )
    .toEqual(columnDefinitions.map(withoutDescription));

  // The server read its clock somewhere between the two.
  const times = [answered];
  for (let now = asked; now < answered; now += 500) times.push(now);
  for (const { cells, object } of rows) {
    const candidates = times.map((now) => cellsOf(kind, object!, { now }));
    const textsOf = (row: unknown[]) =>
      stringifyJson(row).match(/"(?:[^"\\]|\\.)*"|[^[\],]+/g) ?? ([] as string[]);
    const ours = candidates.map(textsOf);
    for (const [index, text] of textsOf(cells).entries()) {
      const column = JSON.stringify(kind.printerColumns[index - 1] ?? columnDefinitions[index]?.name);
      const possible = ours.map((row) => row[index]);
      if (!possible.includes(text))
        expect.soft(possible[0], `${kind.kind} ${object!.metadata.name}: ${column}`).toBe(text);
    }
  }
  return rows.map(({ cells }) => cells);
}
