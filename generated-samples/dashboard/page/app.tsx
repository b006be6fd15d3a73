import { type ListResult, useList } from "kgen/react";
import { isNotFound } from "kgen/runtime";
import { type ReactNode, useRef, useState } from "react";
import { Manor } from "../gen/farm.example.com/v1/index.js";
import { NAMESPACE } from "../settings.js";
import { CreateDialog, DeleteDialog, ScaleDialog } from "./dialogs.js";
import { messageOf } from "./faults.js";
import { ManorTable } from "./manor-table.js";

export function App(): ReactNode {
  const list = useList(Manor, { namespace: NAMESPACE });
  const { items, loading, error, reconnecting } = list;
  const [dialog, setDialog] = useState<ReactNode>();
  const [notice, setNotice] = useState("");
  const heading = useRef<HTMLHeadingElement>(null);
  const state = stateOf(list);

  const open = (next: ReactNode): void => {
    setNotice("");
    setDialog(next);
  };
  const close = (outcome = ""): void => {
    setDialog(undefined);
    setNotice(outcome);
  };
  const closeAfterDelete = (outcome?: string): void => {
    close(outcome);
    // The button that had the focus goes with its row.
    if (outcome) heading.current?.focus();
  };

  return (
    <>
      <header>
        <img src="/icon.svg" alt="" width="44" height="44" />
        <div className="title">
          <h1 ref={heading} tabIndex={-1}>
            Manors
          </h1>
          <p>
            Namespace <code>{NAMESPACE}</code>
          </p>
        </div>
        <p role="status" className="badge" data-state={state}>
          {state}
        </p>
        <button className="primary" onClick={() => open(<CreateDialog onClose={close} />)}>
          Create Manor
        </button>
      </header>

      {error && (
        <div role="alert" className={reconnecting ? "banner warning" : "banner"}>
          <strong>
            {reconnecting ? "The connection is lost. Reconnecting…" : "Manors cannot be loaded"}
          </strong>
          {!reconnecting && (
            <p>{isNotFound(error) ? "The cluster has no CRD for Manors." : messageOf(error)}</p>
          )}
          <p>{items.length > 0 ? "The table may be out of date." : "This page keeps trying."}</p>
        </div>
      )}

      {loading && <p className="card placeholder loading">Loading Manors…</p>}
      {state === "Live" && items.length === 0 && (
        <div className="card placeholder">
          <h2>No Manors yet</h2>
          <p>Create one here or with kubectl, and it appears at once.</p>
        </div>
      )}
      {items.length > 0 && (
        <ManorTable
          items={items}
          onScale={(manor) => open(<ScaleDialog manor={manor} onClose={close} />)}
          onDelete={(manor) => open(<DeleteDialog manor={manor} onClose={closeAfterDelete} />)}
        />
      )}

      <p role="status" className="notice">
        {notice}
      </p>
      {dialog}
    </>
  );
}

function stateOf({
  loading,
  reconnecting,
  error,
}: ListResult): "Loading" | "Reconnecting" | "Error" | "Live" {
  if (loading) return "Loading";
  if (reconnecting) return "Reconnecting";
  return error ? "Error" : "Live";
}
