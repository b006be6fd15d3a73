import { createElement, StrictMode, useEffect } from "react";
import { renderToString } from "react-dom/server";
import { Manor } from "second/farm.example.com/v1";
import { KubernetesProvider, useList, useObject } from "second/react";
import { clientFor, connect } from "second/runtime";

const { Window } = await import(process.argv[2]);
globalThis.window = new Window();
globalThis.document = window.document;
globalThis.navigator ??= window.navigator;
const { hydrateRoot } = await import("react-dom/client");

const transport = await connect({ kubeconfig: process.argv[3], env: {} });
const labels = { shown: "yes" };
const shown = [];
process.on("exit", () => console.log(shown.join(", ")));

function Manors() {
  const { items, loading } = useList(Manor, { namespace: "default", labelSelector: labels });
  const { object } = useObject(Manor, { namespace: "default", name: "shown" });
  const text = loading ? "loading" : object && items.length === 1 ? object.spec.image : "none";
  useEffect(() => {
    if (text === shown.at(-1)) return;
    shown.push(text);
    if (text === "web") setTimeout(() => root.unmount());
    const manor = { metadata: { name: "shown", labels }, spec: { image: "web" } };
    if (text === "none") void clientFor(transport, Manor, "default").create(manor);
  });
  return text;
}

const tree = createElement(
  StrictMode,
  null,
  createElement(KubernetesProvider, { transport }, createElement(Manors)),
);
const element = document.createElement("div");
element.innerHTML = renderToString(tree);
// The program ends only if unmounting ends the watches.
const root = hydrateRoot(element, tree, { onRecoverableError: (error) => shown.push(error.message) });
