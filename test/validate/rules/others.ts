import { type Case, from, manifest } from "./case.js";

const service = (spec: object) => manifest("v1", "Service", { spec: { ports: [{ port: 80 }], ...spec } });
const ports = (...list: object[]) => service({ ports: list.map((port) => ({ port: 80, ...port })) });
const nodePorts = (...numbers: number[]) =>
  service({
    type: "NodePort",
    ports: numbers.map((nodePort, n) => ({ name: `p${n}`, port: 80 + n, nodePort })),
  });
const external = (spec: object) => service({ type: "ExternalName", ports: undefined, ...spec });

// prettier-ignore
const SERVICES: Case[] = [
  ["a plain Service", service({ selector: { app: "web" } })],
  ["a Service whose name starts with a digit", { ...service({}), metadata: { name: "3d" } }, ...from(36, [], ["metadata.name"])],
  ["a Service with no ports", ports(), "spec.ports"],
  ["a headless Service with no ports", service({ clusterIP: "None", ports: [] })],
  ["two unnamed ports", ports({}, { port: 443 }), "spec.ports[0].name", "spec.ports[1].name"],
  ["a repeated Service port name", ports({ name: "a" }, { name: "a", port: 81 }), "spec.ports[1].name"],
  ["a repeated Service port", ports({ name: "a" }, { name: "b" }), "spec.ports[1]"],
  ["a Service port in two protocols", ports({ name: "a-name-of-over-fifteen" }, { name: "b", protocol: "UDP" })],
  ["an upper-case Service port name", ports({ name: "HTTP" }), "spec.ports[0].name"],
  ["a Service port out of range", ports({ port: 65536 }), "spec.ports[0].port", "spec.ports[0].targetPort"],
  ["a named and an empty target", ports({ name: "a", targetPort: "http" }, { name: "b", port: 81, targetPort: 0 })],
  ["a quoted target", ports({ targetPort: "8080" }), "spec.ports[0].targetPort"],
  ["the protocol HTTP", ports({ protocol: "HTTP" }), "spec.ports[0].protocol"],
  ["a node port inside the cluster", ports({ nodePort: 30000 }), "spec.ports[0].nodePort"],
  ["node ports at both ends of the range", nodePorts(30000, 32767)],
  ["a node port out of range", nodePorts(8080), "spec.ports[0].nodePort"],
  ["a repeated node port", nodePorts(30001, 30001), "spec.ports[1].nodePort"],
  ["a headless load balancer", service({ type: "LoadBalancer", clusterIP: "None" }), "spec.clusterIPs[0]"],
  ["a cluster IP that is none", service({ clusterIP: "none" }), "spec.clusterIPs[0]"],
  ["an unknown Service type", service({ type: "Nodeport" }), "spec.type"],
  ["an unknown affinity", service({ sessionAffinity: "Cookie" }), "spec.sessionAffinity"],
  ["a bad Service selector", service({ selector: { app: "a b" } }), "spec.selector"],
  ["an external name", external({ externalName: "db.example.com." })],
  ["no external name", external({}), "spec.externalName"],
  ["a URL as an external name", external({ externalName: "https://example.com" }), "spec.externalName"],
  ["an external name with a cluster IP", external({ externalName: "a", clusterIP: "None" }), "spec.clusterIPs"],
  ["an external IP", service({ externalIPs: ["192.0.2.1"], externalTrafficPolicy: "Local" })],
  ...["192.0.02.1", "::ffff:192.0.2.1", "::ffff:c000:201"].map((address): Case =>
    [`the external IP ${address}`, service({ externalIPs: [address] }), ...from(36, ["spec.externalIPs[0]"])]),
  ["an external IPv6 address with zeros", service({ externalIPs: ["2001:0db8::ffff:1:01"] })],
  ["a host as an external IP", service({ externalIPs: ["example.com"] }), "spec.externalIPs[0]"],
  ["external traffic inside the cluster", service({ externalTrafficPolicy: "Local" }), "spec.externalTrafficPolicy"],
  ["source ranges", service({ type: "LoadBalancer", loadBalancerSourceRanges: ["10.0.0.0/8"] })],
  ["source ranges with no load balancer", service({ loadBalancerSourceRanges: ["10.0.0.0/8"] }), "spec.LoadBalancerSourceRanges"],
];

const secret = (fields: object) => manifest("v1", "Secret", fields);
const typed = (type: string, stringData: object) => secret({ type: `kubernetes.io/${type}`, stringData });
const configMap = (fields: object) => manifest("v1", "ConfigMap", fields);
const MIB = "a".repeat(1024 * 1024);
const ACCOUNT = "kubernetes.io/service-account.name";

// prettier-ignore
const DATA: Case[] = [
  ["wrapped base64", secret({ data: { a: "aGVs\r\nbG8=\n", empty: "", blank: "\n" } })],
  ["wrapped base64 in a ConfigMap", configMap({ binaryData: { a: "aGVs\nbG8=\n" } })],
  ["base64 with a space", secret({ data: { a: "aGVs bG8=" } }), "data.a"],
  ["base64 with no padding", secret({ data: { a: "aGVsbG8" } }), "data.a"],
  ["a key with a slash", configMap({ data: { "a/b": "" } }), "data[a/b]"],
  ["a Secret of one MiB", secret({ stringData: { a: MIB } })],
  ["a larger Secret", secret({ stringData: { a: MIB, b: "b" } }), "data"],
  ["a larger ConfigMap", configMap({ data: { a: MIB }, binaryData: { b: "Yg==" } }), ""],
  ["a key that is both text and binary", configMap({ data: { a: "" }, binaryData: { a: "" } }), "data[a]"],
  ["a type of one's own", secret({ type: "example.com/mine" })],
  ["a TLS Secret with empty keys", typed("tls", { "tls.crt": "", "tls.key": "" })],
  ["a TLS Secret without its keys", typed("tls", { cert: "x" }), "data[tls.crt]", "data[tls.key]"],
  ["a password alone", typed("basic-auth", { password: "" })],
  ["no user and no password", typed("basic-auth", { user: "a" }), "data[password]", "data[username]"],
  ["an SSH key", typed("ssh-auth", { "ssh-privatekey": "a" })],
  ["an empty SSH key", typed("ssh-auth", { "ssh-privatekey": "" }), "data[ssh-privatekey]"],
  ...["dockercfg", "dockerconfigjson"].flatMap((type): Case[] => [
    [`a ${type}`, typed(type, { [`.${type}`]: '{"é":1}' })],
    [`no ${type}`, typed(type, {}), `data[.${type}]`],
    [`a ${type} that is no JSON`, typed(type, { [`.${type}`]: "user:password" }), `data[.${type}]`],
  ]),
  ["an account's token", { ...typed("service-account-token", {}), metadata: { annotations: { [ACCOUNT]: "a" } } }],
  ["no account's token", typed("service-account-token", {}), `metadata.annotations[${ACCOUNT}]`],
];

const rbac = (kind: string, fields: object) => manifest("rbac.authorization.k8s.io/v1", kind, fields);
const rule = { verbs: ["get"], apiGroups: [""], resources: ["pods"] };
const urls = { verbs: ["get"], nonResourceURLs: ["/metrics"] };
const binding = (kind: string, subject: object, roleRef = {}) =>
  rbac(kind, {
    roleRef: { kind: "ClusterRole", name: "view", ...roleRef },
    subjects: [{ kind: "ServiceAccount", name: "a", ...subject }],
  });
const claim = (storage?: string, accessModes = ["ReadWriteOnce"]) =>
  manifest("v1", "PersistentVolumeClaim", { spec: { accessModes, resources: { requests: { storage } } } });
const event = (fields: object) => manifest("v1", "Event", { ...fields, metadata: { namespace: "default" } });
const newEvent = {
  eventTime: "2024-01-01T00:00:00.000000Z",
  reportingController: "a.b/c",
  reportingInstance: "a",
  action: "A",
  reason: "A",
  type: "Normal",
};

// prettier-ignore
const REST: Case[] = [
  ["a Role", rbac("Role", { rules: [rule] })],
  ["a rule with no groups", rbac("Role", { rules: [{ ...rule, apiGroups: [] }] }), "rules[0].apiGroups"],
  ["a rule with no verbs", rbac("Role", { rules: [{ ...rule, verbs: [] }] }), "rules[0].verbs"],
  ["URLs in a ClusterRole", rbac("ClusterRole", { rules: [urls] })],
  ["URLs in a Role", rbac("Role", { rules: [urls] }), "rules[0].nonResourceURLs"],
  ["URLs beside resources", rbac("ClusterRole", { rules: [{ ...rule, ...urls }] }), "rules[0].nonResourceURLs"],
  ["an account of the binding's namespace", binding("RoleBinding", {})],
  ["an account of no namespace", binding("ClusterRoleBinding", {}), "subjects[0].namespace"],
  ["an account with a bad name", binding("RoleBinding", { name: "system:a" }), "subjects[0].name"],
  ["an account with a group", binding("RoleBinding", { apiGroup: "v1" }), "subjects[0].apiGroup"],
  ["an unknown subject", binding("RoleBinding", { kind: "Team" }), "subjects[0].kind"],
  ["a Role bound across the cluster", binding("ClusterRoleBinding", { kind: "User" }, { kind: "Role" }), "roleRef.kind"],
  ["a role of another group", binding("RoleBinding", {}, { apiGroup: "rbac" }), "roleRef.apiGroup"],
  ["a claim", claim("1Gi")],
  ["a claim of nothing", claim("0"), "spec.resources[storage]"],
  ["a claim with no size or modes", claim(undefined, []), "spec.accessModes", "spec.resources[storage]"],
  ["a Lease of no time", manifest("coordination.k8s.io/v1", "Lease", { spec: { leaseDurationSeconds: 0 } }), "spec.leaseDurationSeconds"],
  ["a finalizer with no domain", configMap({ metadata: { finalizers: ["mine"] } }), "metadata.finalizers[0]"],
  ["an Event", event({ involvedObject: { namespace: "default" } })],
  ["an Event about another namespace", event({ involvedObject: { namespace: "other" } }), "involvedObject.namespace"],
  ["a newer Event", manifest("events.k8s.io/v1", "Event", newEvent)],
  ["a newer Event with no action", manifest("events.k8s.io/v1", "Event", { ...newEvent, action: "" }), "action"],
];

export const OTHERS = [...SERVICES, ...DATA, ...REST];

const sealed = (a: string) => secret({ immutable: true, stringData: { a } });

// prettier-ignore
export const OTHER_UPDATES: [before: object, ...Case][] = [
  [service({}), "a Service's port", ports({ port: 81 })],
  [service({}), "a Service's address", service({ clusterIP: "None" }), "spec.clusterIPs[0]"],
  [service({}), "a Service to an external name", external({ externalName: "a" })],
  [secret({ type: "ours" }), "a Secret's type", secret({ type: "mine" }), "type"],
  [sealed("a"), "an immutable Secret", sealed("b"), "data"],
  [binding("RoleBinding", {}), "a binding's role", binding("RoleBinding", {}, { name: "edit" }), "roleRef"],
];
