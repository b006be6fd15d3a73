import { generate } from "kgen";
import { jsonLogger, Manager } from "kgen/controller";
import { definePlugin } from "kgen/plugin";
import { KubernetesProvider, useList } from "kgen/react";
import { clientFor, waitFor } from "kgen/runtime";
import { FakeServer } from "kgen/testing";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { Widget } from "./gen/demo.example.com/v1/index.js";
import { schemas } from "./gen/schemas.js";
import { main as validate } from "./portable.mjs";

async function reconcile() {
  const { transport } = new FakeServer({ schemas });
  const widgets = clientFor(transport, Widget, "default");
  const logger = jsonLogger({ level: "error" });
  const manager = new Manager(transport, { name: "demo", logger, leaderElection: { namespace: "default" } });
  manager
    .controller()
    .for(Widget)
    .reconcile(async () => void (await widgets.patch("a", { merge: { spec: { size: 2 } } })));
  await manager.start();
  try {
    await widgets.create({ metadata: { name: "a" }, spec: { size: 1 } });
    return (await waitFor(widgets, "a", ({ spec }) => spec.size > 1, { timeoutMs: 50_000 })).spec.size;
  } finally {
    await manager.stop();
  }
}

function render() {
  const { transport } = new FakeServer({ schemas });
  const Widgets = () => (useList(Widget).loading ? "loading" : "loaded");
  return renderToString(createElement(KubernetesProvider, { transport }, createElement(Widgets)));
}

export async function main(server) {
  const plugins = [definePlugin({ name: "idle", generate() {} })];
  const { upToDate } = await generate({ inputs: ["widget.yaml"], output: "gen", check: true, plugins });
  return JSON.stringify({ upToDate, html: render(), size: await reconcile(), fault: await validate(server) });
}
