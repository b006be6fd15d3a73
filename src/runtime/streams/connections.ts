import type { KindDescriptor } from "../../core/index.js";
import { Endpoint } from "../client/endpoint.js";
import type { ApiResponse, ApiStream, Transport } from "../rest/transport.js";
import { exec, type ExecResult, type PodExecOptions } from "./exec.js";
import { portForward, type PortForwardOptions, type Tunnel } from "./port-forward.js";
import { proxyRequest, type ProxyOptions } from "./proxy.js";
import { attach, type RemoteProcess, spawn, type SpawnOptions } from "./remote-process.js";

/** HTTP requests to a pod, a service or a node, through the API server. */
export interface ProxyConnections {
  /** The reply's body is parsed if it is JSON, and text otherwise. A status outside 2xx is an `ApiError`. */
  proxy(name: string, options?: ProxyOptions): Promise<ApiResponse>;
  /** Like `proxy`, with the reply's bytes as they arrive. */
  proxyStream(name: string, options?: ProxyOptions): Promise<ApiStream>;
}

export interface PodConnections extends ProxyConnections {
  /** Runs a command to its end, without a shell, and gives its output as text. A non-zero exit is no error. */
  exec(name: string, command: readonly string[], options?: PodExecOptions): Promise<ExecResult>;
  /** Starts a command, without a shell, and gives its streams. */
  spawn(name: string, command: readonly string[], options?: SpawnOptions): Promise<RemoteProcess>;
  /** Gives the streams of a container's main process. */
  attach(name: string, options?: SpawnOptions): Promise<RemoteProcess>;
  /** Listens on a local port, and joins each connection to this port of the pod. */
  portForward(name: string, port: number, options?: PortForwardOptions): Promise<Tunnel>;
}

/** For generated code: the `connections` of the Service and Node descriptors. */
export function proxyConnections(
  transport: Transport,
  descriptor: KindDescriptor,
  namespace: string | undefined,
): ProxyConnections {
  const endpoint = new Endpoint(transport, descriptor, namespace);
  return {
    proxy: async (name, options = {}) => transport.request(proxyRequest(endpoint, name, options)),
    proxyStream: async (name, options = {}) => transport.stream(proxyRequest(endpoint, name, options)),
  };
}

/** For generated code: the `connections` of the Pod descriptor. */
export function podConnections(
  transport: Transport,
  descriptor: KindDescriptor,
  namespace: string | undefined,
): PodConnections {
  const endpoint = new Endpoint(transport, descriptor, namespace);
  return {
    ...proxyConnections(transport, descriptor, namespace),
    exec: (name, command, options = {}) => exec(endpoint, name, command, options),
    spawn: (name, command, options = {}) => spawn(endpoint, name, command, options),
    attach: (name, options = {}) => attach(endpoint, name, options),
    portForward: (name, port, options = {}) => portForward(endpoint, name, port, options),
  };
}
