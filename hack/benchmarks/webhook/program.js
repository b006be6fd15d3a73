// The defaulters of peers/controller-runtime on kgen. Plain JavaScript, so that no loader's cost lands in the
// figures. It prints its CPU time for each line of input.
import { createInterface } from "node:readline";
import { jsonLogger, Manager } from "kgen/controller";

const [port, certDir] = process.argv.slice(2);
const Manor = { apiVersion: "farm.example.com/v1", group: "farm.example.com", version: "v1", kind: "Manor" };
const Pod = { apiVersion: "v1", group: "", version: "v1", kind: "Pod" };

const transport = {
  namespace: "default",
  request: () => Promise.reject(new Error("there is no API server")),
};
const manager = new Manager(transport, {
  name: "bench",
  logger: jsonLogger({ level: "warn" }),
  webhooks: { address: `127.0.0.1:${port}`, certDir },
});
manager.webhook(Manor).default((manor) => {
  for (const port of manor.spec.ports ?? []) port.targetPort ??= port.port;
});
manager.webhook(Pod).default(({ metadata, spec }) => {
  metadata.labels["proxy.example.com/injected"] = "true";
  spec.containers.push({ name: "proxy", image: "envoy:1.31", args: ["--namespace", metadata.namespace] });
});
await manager.start();

for await (const _ of createInterface(process.stdin)) {
  const { user, system } = process.cpuUsage();
  console.log(user + system);
}
await manager.stop();
