import { type PodTemplate, podTemplate } from "./pod-templates.js";
import { type Fields, fieldSetOf, sorted, timestamp, Values } from "./values.js";

const WORKLOADS = 200;
const NODES = 1000;
const TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount";
const TOKEN_SOURCES = [
  { serviceAccountToken: { expirationSeconds: 3607, path: "token" } },
  { configMap: { name: "kube-root-ca.crt", items: [{ key: "ca.crt", path: "ca.crt" }] } },
  {
    downwardAPI: {
      items: [{ path: "namespace", fieldRef: { apiVersion: "v1", fieldPath: "metadata.namespace" } }],
    },
  },
];
const TOLERATIONS = ["not-ready", "unreachable"].map((taint) => ({
  key: `node.kubernetes.io/${taint}`,
  operator: "Exists",
  effect: "NoExecute",
  tolerationSeconds: 300,
}));
const TEMPLATES = Array.from({ length: WORKLOADS }, (_, workload) => podTemplate(workload));

/**
 * A pod of about 7 kB, with keys in the server's order. Its workload gives it a template. Its uid, times, node,
 * addresses, token volume and status are its own, and so is the address in the kubelet's field set.
 */
export function samplePod(index: number, resourceVersion: number): Fields {
  const values = new Values(1000 + index);
  // A few workloads are large, and many are small.
  const template = TEMPLATES[Math.floor((values.below(10_000) / 10_000) ** 2 * WORKLOADS)] as PodTemplate;
  const { namespace, replicaSet, labels, volumes, containers, serviceAccountName, nodeSelector } = template;
  const created = values.below(30 * 86_400);
  const node = values.below(NODES);
  const podIP = `10.${64 + (index >> 16)}.${(index >> 8) & 255}.${index & 255}`;
  const token = { name: `kube-api-access-${values.suffix(5)}`, readOnly: true, mountPath: TOKEN_PATH };
  const owner = {
    apiVersion: "apps/v1",
    kind: "ReplicaSet",
    ...replicaSet,
    controller: true,
    blockOwnerDeletion: true,
  };
  const common = { generateName: `${replicaSet.name}-`, labels, ownerReferences: [owner] };
  const network = { "cni.example.com/containerID": values.hex(64), "cni.example.com/podIP": `${podIP}/32` };
  const written = {
    volumes,
    containers,
    restartPolicy: "Always",
    terminationGracePeriodSeconds: 30,
    dnsPolicy: "ClusterFirst",
    nodeSelector,
    serviceAccountName,
    serviceAccount: serviceAccountName,
  };
  const spec = {
    ...written,
    volumes: [...volumes, { name: token.name, projected: { sources: TOKEN_SOURCES, defaultMode: 420 } }],
    containers: containers.map((container) => ({
      ...container,
      volumeMounts: [...container.volumeMounts, token],
    })),
    nodeName: `node-${node}.zone-${node % 3}.example.internal`,
    securityContext: {},
    schedulerName: "default-scheduler",
    tolerations: TOLERATIONS,
    priority: 0,
    enableServiceLinks: true,
    preemptionPolicy: "PreemptLowerPriority",
  };
  const hostIP = `10.0.${node >> 8}.${node & 255}`;
  const status = statusOf(new Values(resourceVersion), template, { created, hostIP, podIP, token });
  const managed = (manager: string, afterSeconds: number, fields: Fields, subresource?: string): Fields => ({
    manager,
    operation: "Update",
    apiVersion: "v1",
    time: timestamp(created + afterSeconds),
    fieldsType: "FieldsV1",
    fieldsV1: fieldSetOf(fields),
    subresource,
  });
  const metadata = {
    name: `${common.generateName}${values.suffix(2)}${index.toString(36).padStart(4, "0")}`,
    generateName: common.generateName,
    namespace,
    uid: values.uid(),
    resourceVersion: String(resourceVersion),
    generation: 1,
    creationTimestamp: timestamp(created),
    labels,
    annotations: sorted({ ...template.annotations, ...network }),
    ownerReferences: common.ownerReferences,
    managedFields: [
      managed("kube-controller-manager", 0, {
        metadata: { ...common, annotations: template.annotations },
        spec: written,
      }),
      managed("cni", values.between(0, 2), { metadata: { annotations: network } }, "status"),
      managed("kubelet", values.between(3, 60), { status }, "status"),
    ],
  };
  return { kind: "Pod", apiVersion: "v1", metadata, spec, status };
}

interface Placement {
  created: number;
  hostIP: string;
  podIP: string;
  token: Fields;
}

function statusOf(
  values: Values,
  template: PodTemplate,
  { created, hostIP, podIP, token }: Placement,
): Fields {
  const started = created + values.between(1, 20);
  const isReady = values.chance(0.93);
  const readySince = started + values.between(0, 30);
  const condition = (type: string, since: number, isTrue = true): Fields => ({
    type,
    observedGeneration: 1,
    status: isTrue ? "True" : "False",
    lastProbeTime: null,
    lastTransitionTime: timestamp(since),
    ...(!isTrue && { reason: "ContainersNotReady", message: "containers with unready status: [app]" }),
  });
  const containerStatuses = template.containers.map(({ name, image, resources, volumeMounts }, index) => {
    const restartCount = values.chance(isReady ? 0.1 : 0.8) ? values.between(1, 40) : 0;
    const terminated = {
      exitCode: values.pick([1, 2, 137]),
      reason: "Error",
      startedAt: timestamp(started),
      finishedAt: timestamp(started + values.below(9000)),
      containerID: `containerd://${values.hex(64)}`,
    };
    return {
      name,
      state: isReady
        ? { running: { startedAt: timestamp(started) } }
        : { waiting: { reason: "CrashLoopBackOff" } },
      lastState: restartCount > 0 ? { terminated } : {},
      ready: isReady,
      restartCount,
      image,
      imageID: `${image.split(":")[0]}@sha256:${template.imageDigests[index]}`,
      containerID: `containerd://${values.hex(64)}`,
      started: isReady,
      resources,
      volumeMounts: [...volumeMounts, token].map(({ name, mountPath }) => ({
        name,
        mountPath,
        readOnly: true,
      })),
    };
  });
  return {
    observedGeneration: 1,
    phase: "Running",
    conditions: [
      condition("PodReadyToStartContainers", started),
      condition("Initialized", created),
      condition("Ready", readySince, isReady),
      condition("ContainersReady", readySince, isReady),
      condition("PodScheduled", created),
    ],
    hostIP,
    hostIPs: [{ ip: hostIP }],
    podIP,
    podIPs: [{ ip: podIP }],
    startTime: timestamp(created),
    containerStatuses,
    qosClass: "Burstable",
  };
}
