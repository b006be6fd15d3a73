import { type Case, from, manifest } from "./case.js";

const web = { name: "web", image: "nginx" };
const labels = { app: "web" };
const template = (spec = {}, metadata = {}) => ({
  metadata: { labels, ...metadata },
  spec: { containers: [web], ...spec },
});
const pod = (spec: object) => manifest("v1", "Pod", { spec: { containers: [web], ...spec } });
const container = (fields: object, spec = {}) => pod({ containers: [{ ...web, ...fields }], ...spec });
const workload = (kind: string, spec = {}) =>
  manifest("apps/v1", kind, { spec: { selector: { matchLabels: labels }, template: template(), ...spec } });
const jobSpec = (spec = {}, podSpec = {}) => ({
  template: template({ restartPolicy: "Never", ...podSpec }),
  ...spec,
});
const job = (spec = {}, podSpec = {}) => manifest("batch/v1", "Job", { spec: jobSpec(spec, podSpec) });
const cronJob = (spec = {}) =>
  manifest("batch/v1", "CronJob", {
    spec: { schedule: "@daily", jobTemplate: { spec: jobSpec() }, ...spec },
  });
const controller = (spec = {}) =>
  manifest("v1", "ReplicationController", { spec: { template: template(), ...spec } });

const C = "spec.containers[0]";
const data = { volumes: [{ name: "data" }] };
const mount = (mountPath: string, more = {}) => ({ name: "data", mountPath, ...more });
const ports = (...list: object[]) =>
  container({ ports: list.map((port) => ({ containerPort: 80, ...port })) });
const resources = (requests?: object, limits?: object) => container({ resources: { requests, limits } });
const variable = (fields: object) => container({ env: [{ name: "A", ...fields }] });
const fieldRef = { fieldPath: "metadata.name" };
const probe = { tcpSocket: { port: 80 } };
const init = (fields: object) => pod({ initContainers: [{ name: "init", image: "x", ...fields }] });
const GPU = "example.com/gpu";

// prettier-ignore
const PODS: Case[] = [
  ["a plain pod", pod({})],
  ["no containers", pod({ containers: [] }), "spec.containers"],
  ["no image", container({ image: undefined }), `${C}.image`],
  ["no container name", container({ name: "" }), `${C}.name`],
  ["an upper-case container name", container({ name: "Web" }), `${C}.name`],
  ["a repeated container name", pod({ containers: [web, web] }), "spec.containers[1].name"],
  ["an init container with a container's name", init(web), "spec.initContainers[0].name"],
  ["a probe on an init container", init({ readinessProbe: probe }), "spec.initContainers[0].readinessProbe"],
  ["a probe on a sidecar", init({ readinessProbe: probe, restartPolicy: "Always" })],
  ["an unknown pull policy", container({ imagePullPolicy: "always" }), `${C}.imagePullPolicy`],
  ["an empty pull policy", container({ imagePullPolicy: "" })],
  ["an unknown restart policy", pod({ restartPolicy: "Sometimes" }), "spec.restartPolicy"],
  ["an unknown DNS policy", pod({ dnsPolicy: "Cluster" }), "spec.dnsPolicy"],
  ["a bad node selector", pod({ nodeSelector: { disk: "very fast" } }), "spec.nodeSelector"],
  ["a bad account name", pod({ serviceAccountName: "Web" }), "spec.serviceAccountName"],
  ["a dotted host name", pod({ hostname: "a.b", subdomain: "c.d" }), "spec.hostname", "spec.subdomain"],
  ["ports at both ends of the range", ports({ containerPort: 1, name: "a-1" }, { containerPort: 65535 })],
  ["a port twice", ports({}, {})],
  ["port 0", ports({ containerPort: 0 }), `${C}.ports[0].containerPort`],
  ["port 65536", ports({ containerPort: 65536, hostPort: 65536 }), `${C}.ports[0].containerPort`, `${C}.ports[0].hostPort`],
  ...["sixteen-letters1", "8080", "a--b", "Http"].map((name): Case => [`a port called ${name}`, ports({ name }), `${C}.ports[0].name`]),
  ["a repeated port name", ports({ name: "a" }, { name: "a" }), `${C}.ports[1].name`],
  ["a lower-case protocol", ports({ protocol: "tcp" }), `${C}.ports[0].protocol`],
  ["a repeated host port", ports({ hostPort: 80 }, { hostPort: 80 }), `${C}.ports[1].hostPort`],
  ["a host port in two protocols", ports({ hostPort: 80 }, { hostPort: 80, protocol: "UDP" })],
  ["the host's network", container({ ports: [{ containerPort: 80 }] }, { hostNetwork: true })],
  ["another port on the host's network", container({ ports: [{ containerPort: 80, hostPort: 81 }] }, { hostNetwork: true }), `${C}.ports[0].hostPort`],
  ["a variable twice", container({ env: [{ name: "a.b-c" }, { name: "a.b-c" }] })],
  ["a variable with = in its name", variable({ name: "A=b" }), `${C}.env[0].name`],
  ["a variable from a field", variable({ value: "", valueFrom: { fieldRef } })],
  ["a variable with a value and a source", variable({ value: "a", valueFrom: { fieldRef } }), `${C}.env[0].valueFrom`],
  ["a variable with an empty source", variable({ valueFrom: {} }), `${C}.env[0].valueFrom`],
  ["a variable with two sources", variable({ valueFrom: { fieldRef, secretKeyRef: { name: "a", key: "a" } } }), `${C}.env[0].valueFrom`],
  ["a volume mounted twice", container({ volumeMounts: [mount("/a"), mount("/b", { subPath: "a..b" })] }, data)],
  ["a mount with no volume", container({ volumeMounts: [mount("/a")] }), `${C}.volumeMounts[0].name`],
  ["a repeated mount path", container({ volumeMounts: [mount("/a"), mount("/a")] }, data), `${C}.volumeMounts[1].mountPath`],
  ...["/a", "a/../b"].map((subPath): Case => [`the subPath ${subPath}`, container({ volumeMounts: [mount("/a", { subPath })] }, data), `${C}.volumeMounts.subPath`]),
  ["a repeated volume", pod({ volumes: [{ name: "a" }, { name: "a" }] }), "spec.volumes[1].name"],
  ["a dotted volume name", pod({ volumes: [{ name: "tls.crt" }] }), "spec.volumes[0].name"],
  ["a volume with two sources", pod({ volumes: [{ name: "a", emptyDir: {}, configMap: { name: "a" } }] }), "spec.volumes[0].configMap"],
  ["a volume of no Secret", pod({ volumes: [{ name: "a", secret: {} }] }), "spec.volumes[0].secret.secretName"],
  ["a volume of no ConfigMap", pod({ volumes: [{ name: "a", configMap: {} }] }), "spec.volumes[0].configMap.name"],
  ["a request at its limit, in other units", resources({ cpu: "1000m", memory: "1024Mi" }, { cpu: 1, memory: "1Gi" })],
  ["a request that rounds to its limit", resources({ cpu: "0.3339" }, { cpu: 1 / 3 })],
  ["small, binary and exponent quantities", resources({ cpu: "1e-4", memory: "1.5Gi", "ephemeral-storage": "0.0001Ki" })],
  ["a padded quantity", resources({ cpu: " 500m " })],
  ["a quantity with a line break", resources({ cpu: "500m\n" }), `${C}.resources.requests.cpu`],
  ["a quantity in GB", resources({ memory: "1GB" }), `${C}.resources.requests.memory`],
  ["a request above its limit", resources({ memory: "1Gi" }, { memory: "1G" }), `${C}.resources.requests`],
  ["a negative request", resources({ cpu: "-1" }), `${C}.resources.requests[cpu]`],
  ["a misspelt resource", resources({ mem: "1Gi" }), `${C}.resources.requests[mem]`],
  ["a limit on devices", resources(undefined, { [GPU]: 1 })],
  ["a request for devices with no limit", resources({ [GPU]: 1 }), `${C}.resources.limits`],
  ["a request for fewer devices than the limit", resources({ [GPU]: 1 }, { [GPU]: 2 }), `${C}.resources.requests`],
  ["half a device", resources(undefined, { [GPU]: 0.5 }), `${C}.resources.limits[${GPU}]`, `${C}.resources.requests[${GPU}]`],
  ["a probe of a named port", container({ readinessProbe: { httpGet: { port: "http" }, successThreshold: 2 } })],
  ["a probe of a quoted port", container({ livenessProbe: { httpGet: { port: "80" } } }), `${C}.livenessProbe.httpGet.port`],
  ["a probe with no handler", container({ livenessProbe: { periodSeconds: 1 } }), `${C}.livenessProbe`],
  ["a probe with two handlers", container({ startupProbe: { ...probe, exec: { command: ["a"] } } }), `${C}.startupProbe.tcpSocket`],
  ["a liveness probe that must pass twice", container({ livenessProbe: { ...probe, successThreshold: 2 } }), `${C}.livenessProbe.successThreshold`],
  ["an unknown field", container({ _ports: [] }), `${C}._ports`],
];

const T = "spec.template";
const twins = { containers: [web, web] };
const claim = {
  metadata: { name: "data" },
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
};
const mounted = template({ containers: [{ ...web, volumeMounts: [mount("/a")] }] });
const expression = (operator: string, values?: string[]) => ({
  selector: { matchExpressions: [{ key: "app", operator, values }] },
});

// prettier-ignore
const REPLICATED: Case[] = [
  ...["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"].flatMap((kind): Case[] => [
    [`a plain ${kind}`, workload(kind)],
    [`a ${kind} that selects other pods`, workload(kind, { selector: { matchLabels: { app: "api" } } }), `${T}.metadata.labels`],
    [`a ${kind} that selects all pods`, workload(kind, { selector: {} }), "spec.selector"],
    [`a ${kind} with a repeated container`, workload(kind, { template: template(twins) }), `${T}.spec.containers[1].name`],
    [`a ${kind} whose pods never restart`, workload(kind, { template: template({ restartPolicy: "Never" }) }), `${T}.spec.restartPolicy`],
    [`a ${kind} whose pods have a deadline`, workload(kind, { template: template({ activeDeadlineSeconds: 9 }) }), `${T}.spec.activeDeadlineSeconds`],
  ]),
  ["no selector", workload("Deployment", { selector: undefined }), "spec.selector"],
  ["a selector by expression", workload("Deployment", expression("In", ["web", "api"]))],
  ["an expression that selects other pods", workload("Deployment", expression("DoesNotExist")), `${T}.metadata.labels`],
  ["an expression with no values", workload("Deployment", expression("In")), "spec.selector"],
  ["negative replicas", workload("Deployment", { replicas: -1 }), "spec.replicas"],
  ["a bad label in a template", workload("Deployment", { template: template({}, { labels: { ...labels, v: "1+2" } }) }), `${T}.labels`],
  ["a bad annotation in a template", workload("Deployment", { template: template({}, { annotations: { "a b": "" } }) }), `${T}.annotations`],
  ["an ephemeral container in a template", workload("Deployment", { template: template({ ephemeralContainers: [{ name: "a", image: "a" }] }) }), `${T}.spec.ephemeralContainers`],
  ["a status, which is ignored", { ...workload("Deployment"), status: { replicas: -1 } }],
  ["Recreate", workload("Deployment", { strategy: { type: "Recreate" } })],
  ["Recreate with a rolling update", workload("Deployment", { strategy: { type: "Recreate", rollingUpdate: {} } }), "spec.strategy.rollingUpdate"],
  ["a rolling update that only surges", workload("Deployment", { strategy: { rollingUpdate: { maxUnavailable: 0 } } })],
  ["a rolling update that cannot move", workload("Deployment", { strategy: { rollingUpdate: { maxUnavailable: 0, maxSurge: "0%" } } }), "spec.strategy.rollingUpdate.maxUnavailable"],
  ["a mount of a claim template", workload("StatefulSet", { template: mounted, volumeClaimTemplates: [claim] })],
  ["a mount of no claim template", workload("StatefulSet", { template: mounted }), `${T}.spec.containers[0].volumeMounts[0].name`],
  ["a plain ReplicationController", controller()],
  ["a ReplicationController that selects other pods", controller({ selector: { app: "api" } }), `${T}.metadata.labels`],
  ["a ReplicationController with no template", controller({ selector: labels, template: undefined }), T],
  ["a plain PodTemplate", manifest("v1", "PodTemplate", { template: template() })],
  ["a PodTemplate with a repeated container", manifest("v1", "PodTemplate", { template: template(twins) }), "template.spec.containers[1].name"],
];

const J = "spec.jobTemplate.spec";
const selector = { matchLabels: labels };

// prettier-ignore
const JOBS: Case[] = [
  ["a plain Job", job()],
  ["a Job with a generated name", { ...job(), metadata: { generateName: "a-" } }],
  ["a Job that always restarts", job({}, { restartPolicy: "Always" }), `${T}.spec.restartPolicy`],
  ["a Job with no restart policy", job({}, { restartPolicy: undefined }), `${T}.spec.restartPolicy`],
  ["a Job with a negative count", job({ backoffLimit: -1 }), "spec.backoffLimit"],
  ["a Job whose name fits no label", { ...job(), metadata: { name: "a".repeat(64) } }, "metadata.labels", `${T}.labels`],
  ["a Job with a manual selector", job({ selector, manualSelector: true })],
  ["a Job with a selector that is not manual", job({ selector }), "spec.selector"],
  ["a Job with another's label", job({ template: template({ restartPolicy: "Never" }, { labels: { "controller-uid": "a" } }) }), `${T}.metadata.labels[controller-uid]`],
  ["a Job that selects other pods", job({ selector: { matchLabels: { app: "api" } }, manualSelector: true }), `${T}.metadata.labels`],
  ["a CronJob with a repeated container", cronJob({ jobTemplate: { spec: jobSpec({}, twins) } }), `${J}.template.spec.containers[1].name`],
  ["a CronJob with a selector", cronJob({ jobTemplate: { spec: jobSpec({ selector }) } }), `${J}.selector`],
  ["a CronJob with a negative limit", cronJob({ failedJobsHistoryLimit: -1 }), "spec.failedJobsHistoryLimit"],
  ["a CronJob name of 52 characters", { ...cronJob(), metadata: { name: "a".repeat(52) } }],
  ["a CronJob name of 53 characters", { ...cronJob(), metadata: { name: "a".repeat(53) } }, "metadata.name"],
  ...["*/5 * * * *", " 0  0 1,15 JAN-jun mon-FRI ", "59 23 31 12 6", "5/90 ? ? * ?", "1,,2 +1 01 * *", "*-5 * * * *", "@midnight", "@every 1h30m"]
    .map((schedule): Case => [`the schedule ${schedule}`, cronJob({ schedule })]),
  ...["", "every day", "* * * *", "* * * * * *", "60 * * * *", "* 24 * * *", "* * 0 * *", "* * * 13 *", "* * * * 7", "5-1 * * * *", "1-2-3 * * * *", "*/0 * * * *", "*/2/2 * * * *", "/5 * * * *", "0 0 L * *", "0 0 * * 1#2", "0 0 * * monday", "@reboot", "@Daily", "@every 1d", "CRON_TZ=UTC 0 0 * * *"]
    .map((schedule): Case => [`the schedule ${schedule}`, cronJob({ schedule }), "spec.schedule"]),
  ...["UTC", "Etc/UTC", "Asia/Kolkata", "America/Argentina/Buenos_Aires", "Etc/GMT+5", "CET"]
    .map((timeZone): Case => [`the time zone ${timeZone}`, cronJob({ timeZone })]),
  ...["Local", "Mars/Olympus", "europe/paris", "Europe/PARIS", "PST", "+01:00"]
    .map((timeZone): Case => [`the time zone ${timeZone}`, cronJob({ timeZone }), "spec.timeZone"]),
];

export const WORKLOADS = [...PODS, ...REPLICATED, ...JOBS];

const changed = { template: template({ restartPolicy: "Never", containers: [{ ...web, image: "httpd" }] }) };

const suspended = (container = {}) => job({ suspend: true }, { containers: [{ ...web, ...container }] });

/** The first object is stored, and the second replaces it. */
// prettier-ignore
export const WORKLOAD_UPDATES: [before: object, ...Case][] = [
  [workload("Deployment"), "a Deployment's replicas", workload("Deployment", { replicas: 2 })],
  [workload("Deployment"), "a Deployment's selector", workload("Deployment", expression("Exists")), "spec.selector"],
  [workload("StatefulSet"), "a StatefulSet's claims", workload("StatefulSet", { volumeClaimTemplates: [claim] }), ...from(37, ["spec.volumeClaimTemplates"], ["spec"])],
  [job(), "a Job's image", job(changed), T],
  [suspended(), "a suspended Job's image", suspended({ image: "httpd" }), ...from(36, [`${T}.spec`], [T])],
  [suspended(), "a suspended Job's resources", suspended({ resources: { limits: { cpu: "1" } } }), ...from(36, [], [T])],
  [cronJob(), "a CronJob's schedule", cronJob({ schedule: "soon" }), "spec.schedule"],
];
