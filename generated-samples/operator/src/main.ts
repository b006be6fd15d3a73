import { parseArgs } from "node:util";
import { Manager } from "kgen/controller";
import { connect } from "kgen/runtime";
import { addManorController } from "./manor-controller.js";
import { addManorConversion } from "./manor-conversion.js";
import { addManorWebhooks } from "./manor-webhooks.js";

// +kubebuilder:rbac:groups=core,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;create;update,namespace=farm-system
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

const { values: flags } = parseArgs({
  allowNegative: true,
  options: {
    kubeconfig: { type: "string" },
    "leader-elect": { type: "boolean", default: false },
    "leader-election-namespace": { type: "string" },
    "lease-seconds": { type: "string", default: "15" },
    "health-probe-bind-address": { type: "string" },
    "metrics-bind-address": { type: "string" },
    "metrics-secure": { type: "boolean" },
    "webhook-bind-address": { type: "string" },
    "webhook-cert-path": { type: "string" },
  },
});

const leaseDurationMs = Number(flags["lease-seconds"]) * 1000;
const certDir = flags["webhook-cert-path"];
const transport = await connect({ kubeconfig: flags.kubeconfig });
const manager = new Manager(transport, {
  name: "manor-operator",
  leaderElection: flags["leader-elect"] && {
    namespace: flags["leader-election-namespace"],
    leaseDurationMs,
    renewDeadlineMs: (leaseDurationMs * 10) / 15,
    retryPeriodMs: (leaseDurationMs * 2) / 15,
  },
  healthAddress: flags["health-probe-bind-address"],
  metricsAddress: flags["metrics-bind-address"],
  secureMetrics: flags["metrics-secure"],
  webhooks: { address: flags["webhook-bind-address"], certDir },
});
addManorController(manager);
if (certDir !== undefined) {
  addManorWebhooks(manager);
  addManorConversion(manager);
}
await manager.run();
await transport.close();
