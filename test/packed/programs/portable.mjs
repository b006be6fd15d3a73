// Uses the entry points that need no Node, and the code generated from a Widget with a CEL rule.
import { clientFor, createFetchTransport } from "kgen/runtime";
import { Widget } from "./gen/demo.example.com/v1/index.js";
import { validateWidget } from "./gen/demo.example.com/v1/schemas.js";

export * as api from "kgen/api";

export async function main(server) {
  const transport = createFetchTransport({ server });
  const widget = await clientFor(transport, Widget, "default").get("empty");
  await transport.close();
  return validateWidget(widget).faults[0].message;
}
