// Runs the sample's controller in one namespace until standard input closes, and prints the CPU time that it took.
import { Manager } from "kgen/controller";
import { connect } from "kgen/runtime";
import { addManorController } from "../../../../generated-samples/operator/src/manor-controller.js";

const [kubeconfig, namespace] = process.argv.slice(2);

const manager = new Manager(await connect({ kubeconfig, env: {} }), {
  name: "manor-operator",
  informers: { namespace },
});
addManorController(manager);
process.stdin.resume().on("end", () => {
  const { user, system } = process.cpuUsage();
  process.stdout.write(JSON.stringify({ cpuMs: (user + system) / 1000 }), () => process.exit());
});
await manager.run();
