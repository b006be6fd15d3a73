// Pod specs, wherever they stand.
import {
  duplicate,
  type Fault,
  fieldOf,
  forbidden,
  invalid,
  isEmpty,
  isEqual,
  type JsonObject,
  required,
} from "../../core/index.js";
import { checkAnnotations, checkLabels } from "../metadata.js";
import { labelRule, subdomainRule } from "../names.js";
import {
  checkNameIfSet,
  checkOneOf,
  checkPresent,
  faultIf,
  type Item,
  itemsOf,
  type KindRules,
  repeated,
} from "./checks.js";
import { checkContainer, PROBES } from "./containers.js";
import { type ApiObject, valueAt } from "./objects.js";

type Texts = Record<string, string>;

const RESTART_POLICIES = ["Always", "OnFailure", "Never"];
const DNS_POLICIES = ["ClusterFirstWithHostNet", "ClusterFirst", "Default", "None"];

/** The fields that the schemas call optional, and that a volume needs. */
const VOLUME_SOURCE_NAMES = { configMap: "configMap.name", secret: "secret.secretName" };

export function containersOf(spec: unknown, at = ""): Item[] {
  return [...itemsOf(spec, at, "containers"), ...itemsOf(spec, at, "initContainers")];
}

/** `claims` are the names of a StatefulSet's claim templates, which its pods get as volumes. */
export function checkPodTemplate(template: unknown, at: string, claims: readonly unknown[] = []): Fault[] {
  return [
    ...checkLabels(`${at}.labels`, (valueAt(template, "metadata.labels") ?? {}) as Texts),
    ...checkAnnotations(`${at}.annotations`, (valueAt(template, "metadata.annotations") ?? {}) as Texts),
    ...checkPodSpec((fieldOf(template, "spec") ?? {}) as JsonObject, `${at}.spec`, claims),
    ...faultIf(
      valueAt(template, "spec.ephemeralContainers"),
      forbidden(`${at}.spec.ephemeralContainers`, "ephemeral containers not allowed in pod template"),
    ),
  ];
}

function checkPodSpec(spec: JsonObject, at: string, claims: readonly unknown[] = []): Fault[] {
  const [containers, volumes] = [containersOf(spec, at), itemsOf(spec, at, "volumes")];
  const mountable = new Set([...claims, ...volumes.map(([, { name }]) => name)]);
  return [
    ...faultIf(isEmpty(spec["containers"]), required(`${at}.containers`)),
    ...[volumes, containers]
      .flatMap((items) => repeated(items, ({ name }) => name))
      .map(([path, { name }]) => duplicate(`${path}.name`, name)),
    ...volumes.flatMap(checkVolume),
    ...containers.flatMap((container) => checkContainer(container, mountable)),
    ...itemsOf(spec, at, "initContainers").flatMap(checkInitContainer),
    ...checkHostPorts(spec, at),
    ...checkOneOf(`${at}.restartPolicy`, spec["restartPolicy"], RESTART_POLICIES),
    ...checkOneOf(`${at}.dnsPolicy`, spec["dnsPolicy"], DNS_POLICIES),
    ...checkLabels(`${at}.nodeSelector`, (spec["nodeSelector"] ?? {}) as Texts),
    ...checkNameIfSet(`${at}.serviceAccountName`, spec["serviceAccountName"], subdomainRule),
    ...["hostname", "subdomain"].flatMap((key) => checkNameIfSet(`${at}.${key}`, spec[key], labelRule)),
  ];
}

function checkVolume([at, volume]: Item): Fault[] {
  const [, second] = Object.keys(volume).filter((key) => key !== "name");
  if (second !== undefined) return [forbidden(`${at}.${second}`, "may not specify more than 1 volume type")];
  const needed = Object.entries(VOLUME_SOURCE_NAMES).flatMap(([key, path]) => (volume[key] ? [path] : []));
  return [
    ...checkNameIfSet(`${at}.name`, volume["name"], labelRule),
    ...checkPresent(volume, needed, `${at}.`),
  ];
}

function checkInitContainer([at, container]: Item): Fault[] {
  if (container["restartPolicy"] === "Always") return [];
  return [...PROBES, "lifecycle"]
    .filter((key) => container[key] !== undefined)
    .map((key) =>
      forbidden(`${at}.${key}`, "may not be set for init containers without restartPolicy=Always"),
    );
}

function checkHostPorts(spec: JsonObject, at: string): Fault[] {
  const ports = itemsOf(spec, at, "containers").flatMap(([path, each]) => itemsOf(each, path, "ports"));
  const addressOf = ({ hostIP, hostPort, protocol }: JsonObject): unknown =>
    hostPort && [protocol, hostIP, hostPort].join("/");
  return [
    ...repeated(ports, addressOf).map(([path, port]) => duplicate(`${path}.hostPort`, addressOf(port))),
    ...ports.flatMap(([path, { hostPort, containerPort }]) =>
      faultIf(
        spec["hostNetwork"] && hostPort && hostPort !== containerPort,
        invalid(`${path}.hostPort`, hostPort, "must match `containerPort` when `hostNetwork` is true"),
      ),
    ),
  ];
}

export const POD_TEMPLATE: KindRules = { check: ({ template }) => checkPodTemplate(template, "template") };

const POD_MUTABLE = ["activeDeadlineSeconds", "tolerations", "schedulingGates"];

export const POD: KindRules = {
  check: (pod, old) => [
    ...checkPodSpec(pod["spec"] as JsonObject, "spec"),
    ...faultIf(
      old && !isEqual(fixedPartOf(pod), fixedPartOf(old)),
      forbidden("spec", `pod updates may not change fields other than images, ${POD_MUTABLE.join(", ")}`),
    ),
  ],
};

function fixedPartOf({ spec }: ApiObject): unknown {
  const fields = Object.entries(spec as JsonObject).filter(
    ([key]) => !POD_MUTABLE.includes(key) && !["containers", "initContainers"].includes(key),
  );
  return [
    Object.fromEntries(fields),
    containersOf(spec).map(([path, container]) => [path, { ...container, image: "" }]),
  ];
}
