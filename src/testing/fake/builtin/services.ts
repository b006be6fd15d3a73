import { invalid, type JsonObject } from "../../../core/index.js";
import {
  type ApiObject,
  checkNodePorts,
  fill,
  hasNodePorts,
  NODE_PORTS,
  objectsAt,
} from "../../../schema/index.js";
import { invalidObject, unclassified } from "../status.js";
import type { Strategy } from "../strategy.js";

const ADDRESS_FIELDS = ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "internalTrafficPolicy"];

const specOf = (service: ApiObject | undefined): JsonObject => (service?.["spec"] ?? {}) as JsonObject;
const portsOf = (service: ApiObject | undefined): JsonObject[] => objectsAt(service, "spec", "ports");

export const SERVICE: Strategy = {
  createOnUpdate: true,
  returnsDeleted: true,
  prepare(service, old, storage) {
    const others = storage.list("services").filter(({ metadata }) => metadata.uid !== service.metadata.uid);
    assignAddress(service, old, others);
    assignNodePorts(service, old, others);
  },
  check: (service) => checkNodePorts(service),
};

function assignAddress(service: ApiObject, old: ApiObject | undefined, others: ApiObject[]): void {
  const spec = specOf(service);
  if (spec["type"] === "ExternalName") {
    for (const key of old === undefined ? [] : ADDRESS_FIELDS) delete spec[key];
    return;
  }
  const taken = new Set(others.map((other) => specOf(other)["clusterIP"]));
  const address = (index: number): string => `10.0.${index >> 8}.${index & 255}`;
  let free = 257;
  while (taken.has(address(free))) free++;
  fill(spec, { clusterIP: specOf(old)["clusterIP"] ?? address(free) });
  // With no selector, a headless service may point at addresses of either family.
  const isDual = spec["clusterIP"] === "None" && spec["selector"] === undefined;
  spec["clusterIPs"] = [spec["clusterIP"]];
  fill(spec, { ipFamilyPolicy: isDual ? "RequireDualStack" : "SingleStack" });
  fill(spec, {
    ipFamilies: isDual && spec["ipFamilyPolicy"] !== "SingleStack" ? ["IPv4", "IPv6"] : ["IPv4"],
  });
}

function assignNodePorts(service: ApiObject, old: ApiObject | undefined, others: ApiObject[]): void {
  const [spec, oldSpec] = [specOf(service), specOf(old)];
  const oldPorts = portsOf(old).map(({ nodePort }) => nodePort);
  if (oldSpec["type"] === "LoadBalancer" && spec["type"] !== "LoadBalancer")
    delete spec["allocateLoadBalancerNodePorts"];
  if (!hasNodePorts(spec)) {
    if (!hasNodePorts(oldSpec)) return;
    if (!spec["externalIPs"]) delete spec["externalTrafficPolicy"];
    for (const port of portsOf(service)) if (oldPorts.includes(port["nodePort"])) delete port["nodePort"];
    return;
  }
  const foreign = others.flatMap(portsOf).map(({ nodePort }) => nodePort);
  for (const [index, port] of portsOf(service).entries()) {
    if (port["nodePort"] !== undefined && foreign.includes(port["nodePort"])) {
      const fault = invalid(
        `spec.ports[${index}].nodePort`,
        port["nodePort"],
        "provided port is already allocated",
      );
      throw invalidObject({ group: "", kind: "Service" }, service.metadata.name ?? "", [fault]);
    }
    const twin = portsOf(service).find(
      (other) => other["nodePort"] === port["nodePort"] && other["protocol"] === port["protocol"],
    );
    if (oldPorts.length > 0 && port["nodePort"] !== undefined && twin !== port) {
      throw unclassified(`duplicate nodePort: ${JSON.stringify(port["nodePort"])}`);
    }
    if (spec["allocateLoadBalancerNodePorts"] === false) continue;
    const taken = new Set([...foreign, ...portsOf(service).map(({ nodePort }) => nodePort)]);
    const earlier = portsOf(old).find(({ name }) => name === port["name"])?.["nodePort"];
    let [free] = NODE_PORTS;
    while (taken.has(free) || oldPorts.includes(free)) free++;
    fill(port, { nodePort: earlier !== undefined && !taken.has(earlier) ? earlier : free });
  }
}
