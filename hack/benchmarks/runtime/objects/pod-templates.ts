import { type Fields, sorted, Values } from "./values.js";

const NAMESPACES = 50;

interface Container extends Fields {
  name: string;
  image: string;
  resources: Fields;
  volumeMounts: Fields[];
}

/** What the pods of one Deployment have in common. */
export interface PodTemplate {
  namespace: string;
  replicaSet: { name: string; uid: string };
  labels: Record<string, string>;
  annotations: Record<string, string> | undefined;
  volumes: Fields[];
  containers: Container[];
  imageDigests: string[];
  serviceAccountName: string;
  nodeSelector: Fields | undefined;
}

export function podTemplate(workload: number): PodTemplate {
  const values = new Values(workload);
  const app = `${values.words(2)}-${workload}`;
  const hash = values.suffix(10);
  const volumes = values.several(0, 2, (index) => {
    const name = `${values.words(1)}-${index}`;
    return values.chance(0.5)
      ? { name, configMap: { name: `${app}-${name}`, defaultMode: 420 } }
      : { name, secret: { secretName: `${app}-${name}`, defaultMode: 420 } };
  });
  const mounts = volumes.map(({ name }) => ({ name, readOnly: true, mountPath: `/etc/${name}` }));
  const containers = [container(values, "app", mounts)];
  if (values.chance(0.3)) containers.push(container(values, "sidecar", []));
  return {
    namespace: `${new Values(workload % NAMESPACES).words(1)}-${workload % NAMESPACES}`,
    replicaSet: { name: `${app}-${hash}`, uid: values.uid() },
    labels: sorted({
      "app.kubernetes.io/name": app,
      "pod-template-hash": hash,
      ...Object.fromEntries(
        values.several(0, 3, () => [`example.com/${values.words(1)}`, values.words(1, 2)]),
      ),
    }),
    annotations: values.chance(0.5) ? { "checksum/config": values.hex(64) } : undefined,
    volumes,
    containers,
    imageDigests: containers.map(() => values.hex(64)),
    serviceAccountName: app,
    nodeSelector: values.chance(0.3) ? { "example.com/pool": values.words(1) } : undefined,
  };
}

function container(values: Values, name: string, volumeMounts: Fields[]): Container {
  const port = values.between(3000, 9999);
  const probe = { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 };
  return {
    name,
    image: `registry.example.com/${values.words(2, 2, "/")}:${values.between(1, 9)}.${values.below(40)}.0`,
    ports: [{ name: "http", containerPort: port, protocol: "TCP" }],
    env: values.several(1, 5, (index) => ({
      name: `${values.words(2, 2, "_").toUpperCase()}_${index}`,
      value: values.words(1, 4),
    })),
    resources: {
      requests: { cpu: `${values.between(1, 19) * 50}m`, memory: `${values.between(1, 15) * 64}Mi` },
    },
    volumeMounts,
    readinessProbe: values.chance(0.6)
      ? { httpGet: { path: "/ready", port, scheme: "HTTP" }, ...probe }
      : undefined,
    terminationMessagePath: "/dev/termination-log",
    terminationMessagePolicy: "File",
    imagePullPolicy: "IfNotPresent",
  };
}
