export {
  podConnections,
  proxyConnections,
  type PodConnections,
  type ProxyConnections,
} from "./connections.js";
export type { ExecResult, PodExecOptions } from "./exec.js";
export type { PortForwardOptions, Tunnel } from "./port-forward.js";
export type { ProxyOptions } from "./proxy.js";
export type { RemoteProcess, SpawnOptions } from "./remote-process.js";
