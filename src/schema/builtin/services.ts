import { duplicate, type Fault, forbidden, invalid, type JsonObject, required } from "../../core/index.js";
import { isIpv4, isIpv6 } from "../addresses.js";
import { isAtLeast } from "../kubernetes-version.js";
import { checkLabels, checkName } from "../metadata.js";
import { labelRule, type NameRule, subdomainRule } from "../names.js";
import {
  checkNameIfSet,
  checkOneOf,
  checkPort,
  checkProtocol,
  checkRange,
  faultIf,
  itemsOf,
  type KindRules,
  repeated,
} from "./checks.js";
import { type ApiObject, valueAt } from "./objects.js";

export type PortRange = readonly [first: number, last: number];

/** Unless the server's `--service-node-port-range` says otherwise. */
export const NODE_PORTS: PortRange = [30_000, 32_767];

const addressRule: NameRule = (text) =>
  isIpv4(text) || isIpv6(text) ? undefined : "must be a valid IP address";

/** From 1.36 on, the server refuses what programs read in different ways. */
const plainAddressRule: NameRule = (text) => {
  if (addressRule(text) !== undefined) return addressRule(text);
  if (text.includes(".") && /(?:^|\.)0\d|:0\d+\./.test(text)) return "must not have leading 0s";
  return /^[0:]*:ffff:(?:[\d.]+\.\d+|\w+:\w+)$/i.test(text)
    ? "must not be an IPv4-mapped IPv6 address"
    : undefined;
};

export const hasNodePorts = ({ type }: JsonObject): boolean => type === "NodePort" || type === "LoadBalancer";

export const SERVICE: KindRules = {
  check(service, old, kubernetes) {
    const spec = service["spec"] as JsonObject;
    const { type, selector = {}, sessionAffinity } = spec;
    const stored = [valueAt(old, "spec.clusterIP"), valueAt(old, "spec.externalIPs")].flat();
    const ipRule: NameRule = (text) =>
      isAtLeast(kubernetes, "1.36") && !stored.includes(text) ? plainAddressRule(text) : addressRule(text);
    return [
      ...checkOneOf("spec.type", type, ["ClusterIP", "ExternalName", "LoadBalancer", "NodePort"]),
      ...checkOneOf("spec.sessionAffinity", sessionAffinity, ["ClientIP", "None"]),
      ...checkLabels("spec.selector", selector as Record<string, string>),
      ...checkPorts(spec),
      ...(type === "ExternalName" ? checkExternalName(spec) : checkClusterIp(spec, old, ipRule)),
      ...checkExposure(spec, ipRule),
    ];
  },
};

/** Apart from the other rules, since each cluster may have its own range. */
export function checkNodePorts(service: ApiObject, range: PortRange = NODE_PORTS): Fault[] {
  const spec = service["spec"] as JsonObject;
  const ports = hasNodePorts(spec) ? itemsOf(spec, "spec", "ports") : [];
  return ports.flatMap(([at, { nodePort }]) => checkRange(`${at}.nodePort`, nodePort, ...range));
}

function checkPorts(spec: JsonObject): Fault[] {
  const ports = itemsOf(spec, "spec", "ports");
  const mayHaveNone = spec["clusterIP"] === "None" || spec["type"] === "ExternalName";
  const repeatedBy = (key: string): typeof ports =>
    repeated(ports, (port) => port[key] && [port[key], port["protocol"]].join("/"));
  return [
    ...faultIf(ports.length === 0 && !mayHaveNone, required("spec.ports")),
    ...ports.flatMap(([at, { name, port, protocol, targetPort, nodePort }]) => [
      ...faultIf(name === undefined && ports.length > 1, required(`${at}.name`)),
      ...checkNameIfSet(`${at}.name`, name, labelRule),
      ...checkPort(`${at}.port`, port),
      ...checkPort(`${at}.targetPort`, targetPort),
      ...checkProtocol(`${at}.protocol`, protocol),
      ...faultIf(
        nodePort && spec["type"] === "ClusterIP",
        forbidden(`${at}.nodePort`, "may not be used when `type` is 'ClusterIP'"),
      ),
    ]),
    ...repeated(ports, ({ name }) => name).map(([at, { name }]) => duplicate(`${at}.name`, name)),
    ...repeatedBy("port").map(([at, { port }]) => duplicate(at, port)),
    ...repeatedBy("nodePort").map(([at, { nodePort }]) => duplicate(`${at}.nodePort`, nodePort)),
  ];
}

function checkExternalName({ externalName = "", clusterIP }: JsonObject): Fault[] {
  const name = (externalName as string).replace(/\.$/, "");
  return [
    ...(name ? checkName("spec.externalName", name, subdomainRule) : [required("spec.externalName")]),
    ...faultIf(clusterIP, forbidden("spec.clusterIPs", "may not be set for ExternalName services")),
  ];
}

function checkClusterIp(spec: JsonObject, old: ApiObject | undefined, ipRule: NameRule): Fault[] {
  const [path, { clusterIP, type }] = ["spec.clusterIPs[0]", spec];
  if (clusterIP === undefined) return [];
  if (clusterIP !== (valueAt(old, "spec.clusterIP") ?? clusterIP))
    return [invalid(path, clusterIP, "may not change once set")];
  if (clusterIP !== "None") return checkNameIfSet(path, clusterIP, ipRule);
  const rule = `may not be set to 'None' for ${type as string} services`;
  return faultIf(hasNodePorts(spec), invalid(path, clusterIP, rule));
}

function checkExposure(spec: JsonObject, ipRule: NameRule): Fault[] {
  const { type, externalTrafficPolicy: policy, loadBalancerSourceRanges } = spec;
  const addresses = (spec["externalIPs"] ?? []) as string[];
  return [
    ...addresses.flatMap((address, index) => checkName(`spec.externalIPs[${index}]`, address, ipRule)),
    ...faultIf(
      policy && !hasNodePorts(spec) && addresses.length === 0,
      invalid("spec.externalTrafficPolicy", policy, "may only be set for externally-accessible services"),
    ),
    ...faultIf(
      loadBalancerSourceRanges && type !== "LoadBalancer",
      forbidden("spec.LoadBalancerSourceRanges", "may only be used when `type` is 'LoadBalancer'"),
    ),
  ];
}
