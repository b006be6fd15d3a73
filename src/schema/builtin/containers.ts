import {
  duplicate,
  type Fault,
  fieldAt,
  fieldOf,
  forbidden,
  invalid,
  type JsonObject,
  required,
} from "../../core/index.js";
import { labelRule, type NameRule } from "../names.js";
import {
  checkNameIfSet,
  checkOneOf,
  checkPort,
  checkPresent,
  checkProtocol,
  faultIf,
  type Item,
  itemsOf,
  repeated,
} from "./checks.js";
import { checkResources } from "./resources.js";

export const PROBES = ["livenessProbe", "readinessProbe", "startupProbe"];
const PROBE_HANDLERS = ["exec", "httpGet", "tcpSocket", "grpc"];

const variableRule: NameRule = (name) =>
  /^[ -<>-~]+$/.test(name) ? undefined : "must consist of printable ASCII characters other than '='";

export function checkContainer([at, container]: Item, volumes: ReadonlySet<unknown>): Fault[] {
  return [
    ...checkPresent(container, ["image"], `${at}.`),
    ...checkNameIfSet(`${at}.name`, container["name"], labelRule),
    ...checkOneOf(`${at}.imagePullPolicy`, container["imagePullPolicy"], ["Always", "IfNotPresent", "Never"]),
    ...checkPorts(itemsOf(container, at, "ports")),
    ...itemsOf(container, at, "env").flatMap(checkVariable),
    ...checkMounts(container, at, volumes),
    ...checkResources(container["resources"], `${at}.resources`),
    ...PROBES.flatMap((key) => checkProbe(container, at, key)),
  ];
}

function checkPorts(ports: Item[]): Fault[] {
  return [
    ...ports.flatMap(([at, { name, containerPort, hostPort, protocol }]) => [
      ...checkPort(`${at}.name`, name),
      ...(containerPort
        ? checkPort(`${at}.containerPort`, containerPort)
        : [required(`${at}.containerPort`)]),
      ...checkPort(`${at}.hostPort`, hostPort),
      ...checkProtocol(`${at}.protocol`, protocol),
    ]),
    ...repeated(ports, ({ name }) => name).map(([at, { name }]) => duplicate(`${at}.name`, name)),
  ];
}

function checkVariable([at, { name, value, valueFrom }]: Item): Fault[] {
  const faults = checkNameIfSet(`${at}.name`, name, variableRule);
  if (valueFrom === undefined) return faults;
  const sources = Object.keys(valueFrom as JsonObject).length;
  const refuse = (rule: string): Fault[] => [...faults, invalid(`${at}.valueFrom`, "", rule)];
  if (sources === 0) return refuse("must specify a source");
  if (value) return refuse("may not be specified when `value` is not empty");
  return sources > 1 ? refuse("may not have more than one field specified at a time") : faults;
}

function checkMounts(container: JsonObject, at: string, volumes: ReadonlySet<unknown>): Fault[] {
  const mounts = itemsOf(container, at, "volumeMounts");
  return [
    ...mounts.flatMap(([path, { name, subPath = "" }]) => [
      ...faultIf(name && !volumes.has(name), invalid(`${path}.name`, name, "no volume has this name")),
      ...faultIf(
        /^\/|(?:^|\/)\.\.(?:\/|$)/.test(subPath as string),
        invalid(`${at}.volumeMounts.subPath`, subPath, "must be a relative path without '..'"),
      ),
    ]),
    ...repeated(mounts, ({ mountPath }) => mountPath).map(([path, { mountPath }]) =>
      invalid(`${path}.mountPath`, mountPath, "must be unique"),
    ),
  ];
}

function checkProbe(container: JsonObject, at: string, key: string): Fault[] {
  const [probe, path] = [container[key], `${at}.${key}`];
  if (probe === undefined) return [];
  const [handler, second] = PROBE_HANDLERS.filter((name) => fieldOf(probe, name));
  if (handler === undefined) return [required(path, "must specify a handler type")];
  if (second !== undefined)
    return [forbidden(`${path}.${second}`, "may not specify more than 1 handler type")];
  const successes = fieldOf(probe, "successThreshold") ?? 1;
  return [
    ...checkPort(`${path}.${handler}.port`, fieldAt(probe, [handler, "port"])),
    ...faultIf(
      key !== "readinessProbe" && successes !== 1,
      invalid(`${path}.successThreshold`, successes, "must be 1"),
    ),
  ];
}
