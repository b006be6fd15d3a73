import { type Cell, cellsOf, columnsOf, type DeepReadonly } from "kgen/runtime";
import { type ReactNode, useEffect, useReducer } from "react";
import { Manor, type StoredManor } from "../gen/farm.example.com/v1/index.js";

export type ShownManor = DeepReadonly<StoredManor>;

interface ManorTableProps {
  items: readonly ShownManor[];
  onScale: (manor: ShownManor) => void;
  onDelete: (manor: ShownManor) => void;
}

/** The CRD's printer columns. The first is the name, which heads its row. */
const [, ...COLUMNS] = columnsOf(Manor);

export function ManorTable({ items, onScale, onDelete }: ManorTableProps): ReactNode {
  useRenderEverySecond();
  return (
    <div className="card">
      <table aria-label="Manors">
        <thead>
          <tr>
            <th scope="col">Name</th>
            {COLUMNS.map(({ name, type }) => (
              <th key={name} scope="col" className={type}>
                {name}
              </th>
            ))}
            <th scope="col">
              <span className="unseen">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {items.map((manor) => {
            const [name, ...cells] = cellsOf(Manor, manor);
            return (
              <tr key={manor.metadata.uid}>
                <th scope="row">
                  {name} {manor.metadata.deletionTimestamp && <span className="badge">Deleting</span>}
                </th>
                {COLUMNS.map((column, index) => (
                  <td key={column.name} data-column={column.name} className={column.type}>
                    {show(column.name, cells[index] ?? null)}
                  </td>
                ))}
                <td className="actions">
                  <button aria-label={`Scale ${name}`} onClick={() => onScale(manor)}>
                    Scale
                  </button>
                  <button aria-label={`Delete ${name}`} className="danger" onClick={() => onDelete(manor)}>
                    Delete
                  </button>
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function show(column: string, cell: Cell): ReactNode {
  if (cell === null) return "–";
  if (column !== "Status") return String(cell);
  return (
    <span className="badge" data-state={cell}>
      {cell}
    </span>
  );
}

/** Ages grow although no object changes. */
function useRenderEverySecond(): void {
  const [, render] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const timer = setInterval(render, 1000);
    return () => clearInterval(timer);
  }, []);
}
