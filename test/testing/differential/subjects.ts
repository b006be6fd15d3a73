import type { Random } from "../../support/random.js";

/** A kind to exercise, and how to make random objects of it: mostly valid, and often overlapping. */
export interface Subject {
  apiVersion: string;
  kind: string;
  plural: string;
  clusterScoped?: boolean;
  /** Whether a garbage collector runs beside the server, and must be given nothing to do. */
  isCollected?: boolean;
  /** Half of the operations go through this. */
  otherVersion?: Subject;
  subresources: string[];
  fieldSelectors: string[];
  /** Everything but the metadata. */
  body(random: Random): Record<string, any>;
}

type Makers = Record<string, () => unknown>;

export function someFields(random: Random, makers: Makers, probability = 0.35): Record<string, any> {
  return Object.fromEntries(
    random.some(Object.keys(makers), probability).map((key) => [key, makers[key]!()]),
  );
}

export function textMap(random: Random, keys = ["a", "b", "c"], values = ["x", "y"]) {
  return Object.fromEntries(random.some(keys).map((key) => [key, random.pick(values)]));
}

/** Usually one of `good`. */
const mostly = (random: Random, good: unknown[], bad: unknown[]) =>
  random.pick(random.chance(0.06) ? bad : good);

const conditions = (random: Random) =>
  random.some(["Ready", "Synced"]).map((type) => ({ type, status: random.pick(["True", "False"]) }));

const anything = (random: Random, depth = 2): unknown =>
  depth > 0 && random.chance(0.5)
    ? someFields(random, { p: () => anything(random, depth - 1), q: () => anything(random, depth - 1) }, 0.6)
    : random.pick([1, 2.5, "s", true, [1, 2], [{ k: 1 }], null]);

const widget: Subject = {
  apiVersion: "shop.example.com/v1",
  kind: "Widget",
  plural: "widgets",
  subresources: ["status", "scale"],
  fieldSelectors: ["spec.color=red", "spec.size!=1", "spec.size=", "spec.note=x"],
  body: (random) => ({
    spec: someFields(random, {
      size: () => mostly(random, [0, 1, 2], [-1, "two", 1.5, 2 ** 31]),
      color: () => mostly(random, ["red", "green", "blue"], ["mauve", null]),
      note: () => mostly(random, ["hi", "", null], ["far too long"]),
      bytes: () => random.pick([1, 9007199254740993n, 9007199254740992n]),
      target: () => mostly(random, [80, "http"], [true]),
      args: () => random.some(["-v", "-q", "-x"]),
      tags: () => [...random.some(["t1", "t2", "t3", "t4"]), ...(random.chance(0.05) ? ["t1"] : [])],
      ports: () =>
        random.some([80, 81, 82, 83]).map((port) => ({
          port: mostly(random, [port], [undefined, 80]),
          ...someFields(random, {
            protocol: () => random.pick(["TCP", "TCP", "UDP"]),
            name: () => random.pick(["web", "api"]),
            weight: () => random.pick([1, 2]),
          }),
        })),
      env: () => textMap(random, ["a", "b", "__proto__", "c/d"]),
      selector: () => textMap(random),
      pools: () => {
        const pool = () =>
          someFields(random, { min: () => random.below(2), max: () => random.below(2) }, 0.6);
        return someFields(random, { east: pool, west: pool }, 0.6);
      },
      limits: () => someFields(random, { cpu: () => random.below(2), memory: () => "1Gi" }, 0.6),
      extra: () => someFields(random, { p: () => anything(random), q: () => anything(random) }, 0.6),
      template: () => ({
        apiVersion: "v1",
        kind: mostly(random, ["Thing"], [undefined]),
        ...someFields(random, { metadata: () => ({ labels: textMap(random) }), data: () => textMap(random) }),
      }),
      ...(random.chance(0.1) && { unheardOf: () => 1 }),
    }),
    ...(random.chance(0.4) && {
      status: someFields(
        random,
        {
          replicas: () => mostly(random, [0, 1], [-1]),
          selector: () => "a=x",
          conditions: () => conditions(random),
        },
        0.6,
      ),
    }),
  }),
};

const gadget: Subject = {
  apiVersion: "shop.example.com/v1",
  kind: "Gadget",
  plural: "gadgets",
  clusterScoped: true,
  subresources: [],
  fieldSelectors: ["metadata.namespace=x"],
  body: (random) =>
    someFields(
      random,
      {
        spec: () =>
          someFields(random, { size: () => random.below(3), tags: () => random.some(["t1", "t2"]) }, 0.6),
        status: () => ({ replicas: random.below(2) }),
      },
      0.85,
    ),
};

const gateway: Subject = {
  apiVersion: "roads.example.com/v1",
  kind: "Gateway",
  plural: "gateways",
  subresources: ["status", "status", "scale"],
  fieldSelectors: ["metadata.namespace!=x"],
  body: (random) => ({
    spec: someFields(
      random,
      {
        class: () => random.pick(["public", "public", "private"]),
        lanes: () => mostly(random, [1, 3, 4], [5, "two"]),
        tollCents: () => mostly(random, [9007199254740992n], [9007199254740993n]),
        listeners: () =>
          random.some(["web", "api", "admin"]).map((name) => ({
            name,
            port: mostly(random, [name.charCodeAt(1)], [80, undefined]),
            ...someFields(random, { protocol: () => random.pick(["HTTP", "HTTPS"]), certificate: () => "x" }),
          })),
      },
      0.5,
    ),
    status: someFields(random, { openLanes: () => random.below(4), crossings: () => random.below(4) }, 0.6),
  }),
};

const shed = (version: string, [width, roof, tools]: string[]): Subject => ({
  apiVersion: `yard.example.com/${version}`,
  kind: "Shed",
  plural: "sheds",
  isCollected: true,
  subresources: ["status"],
  fieldSelectors: [`spec.${roof}=slate`],
  body: (random) => ({
    spec: someFields(
      random,
      {
        [width!]: () => {
          const value = mostly(random, [1, 2], [0]);
          return version === "v1" ? value : { width: value };
        },
        [roof!]: () => mostly(random, ["tin", "slate", "straw"], ["paper", "shrinking"]),
        [tools!]: () => random.some(["saw", "axe", "hoe"]),
        floor: () => random.pick(["wood", "earth"]),
      },
      0.5,
    ),
    ...someFields(random, { status: () => ({ used: random.below(2) }) }),
  }),
});

export const SHED: Subject = {
  ...shed("v1", ["width", "roof", "tools"]),
  otherVersion: shed("v2", ["size", "covering", "contents"]),
};

const builtin = (
  apiVersion: string,
  kind: string,
  body: Subject["body"],
  rest: Partial<Subject> = {},
): Subject => ({
  apiVersion,
  kind,
  plural: `${kind.toLowerCase()}s`,
  subresources: [],
  fieldSelectors: ["metadata.namespace!=x"],
  body,
  ...rest,
});

const podSpec = (random: Random) => ({
  containers: ["main", ...random.some(["side", "log"], 0.3)].map((name) => ({
    name,
    image: mostly(random, ["nginx", "nginx:1", "host:5000/app"], [undefined]),
    ...someFields(
      random,
      {
        args: () => random.some(["-v", "-q"]),
        env: () =>
          random.some(["A", "B", "C"]).map((key) => ({ name: key, value: random.pick(["1", "2", ""]) })),
        ports: () => random.some([80, 81]).map((containerPort) => ({ containerPort })),
        resources: () => ({
          limits: { cpu: random.pick(["0.5", "1000m", 2]), memory: random.pick(["1024Mi", "1.5Gi"]) },
        }),
        readinessProbe: () => ({ httpGet: { port: 80 } }),
        tty: () => random.chance(0.5),
      },
      0.25,
    ),
  })),
  ...someFields(
    random,
    {
      nodeSelector: () => textMap(random),
      volumes: () => random.some([{ name: "tmp" }, { name: "conf", configMap: { name: "conf" } }]),
      terminationGracePeriodSeconds: () => random.pick([0, 60]),
    },
    0.2,
  ),
});

const replicated = (random: Random) => ({
  selector: { matchLabels: { app: mostly(random, ["web"], ["other"]) } },
  template: { metadata: { labels: { app: "web", ...textMap(random) } }, spec: podSpec(random) },
  ...someFields(random, { minReadySeconds: () => random.below(2) }),
});

const scalable = (kind: string) =>
  builtin(
    "apps/v1",
    kind,
    (random) => ({
      spec: {
        ...replicated(random),
        ...someFields(random, { replicas: () => mostly(random, [0, 1, 3], [-1, "3"]) }),
      },
      ...someFields(random, {
        status: () => ({ replicas: random.below(3), conditions: conditions(random) }),
      }),
    }),
    { subresources: ["status", "scale"] },
  );

export const SUBJECTS: Subject[] = [
  widget,
  gadget,
  gateway,
  builtin("v1", "ConfigMap", (random) => ({
    data: textMap(random, ["a", "b", mostly(random, ["c"], ["no spaces"]) as string]),
    ...someFields(
      random,
      { immutable: () => random.chance(0.3), binaryData: () => ({ z: "eA==" }), bogus: () => 1 },
      0.15,
    ),
  })),
  builtin(
    "v1",
    "Secret",
    (random) =>
      someFields(random, {
        data: () => textMap(random, undefined, ["eA==", "eQ==", ""]),
        stringData: () => textMap(random),
        type: () => mostly(random, ["Opaque"], ["example.com/other"]),
      }),
    { fieldSelectors: ["type=Opaque"] },
  ),
  builtin("coordination.k8s.io/v1", "Lease", (random) => ({
    spec: someFields(random, {
      holderIdentity: () => random.pick(["me", ""]),
      leaseDurationSeconds: () => mostly(random, [1, 15], [0]),
      renewTime: () => mostly(random, ["2030-01-02T03:04:05.678901Z"], ["2030-01-02T03:04:05.678Z"]),
    }),
  })),
  builtin(
    "v1",
    "Service",
    (random) => ({
      spec: {
        ports: [80, ...random.some([81, 82], 0.3)].map((port) => ({
          port,
          name: `p${port}`,
          ...someFields(random, { targetPort: () => random.pick([8080, "http"]) }),
        })),
        ...someFields(random, {
          selector: () => textMap(random),
          type: () => random.pick(["ClusterIP", "NodePort"]),
        }),
      },
    }),
    { fieldSelectors: ["spec.type=NodePort"] },
  ),
  scalable("Deployment"),
  scalable("StatefulSet"),
  scalable("ReplicaSet"),
  builtin("apps/v1", "DaemonSet", (random) => ({ spec: replicated(random) }), { subresources: ["status"] }),
  builtin("batch/v1", "CronJob", (random) => ({
    spec: {
      schedule: random.pick(["@daily", "* * * * *"]),
      jobTemplate: {
        spec: {
          template: { spec: { ...podSpec(random), restartPolicy: mostly(random, ["Never"], [undefined]) } },
        },
      },
      ...someFields(random, { suspend: () => random.chance(0.5) }),
    },
  })),
  builtin("rbac.authorization.k8s.io/v1", "RoleBinding", (random) => ({
    roleRef: {
      apiGroup: "rbac.authorization.k8s.io",
      kind: "Role",
      name: mostly(random, ["reader"], ["writer"]),
    },
    subjects: random.some(["User", "ServiceAccount"]).map((kind) => ({ kind, name: "ann" })),
  })),
  builtin(
    "v1",
    "Pod",
    (random) => ({
      spec: { ...podSpec(random), ...someFields(random, { nodeName: () => "node" }) },
      ...someFields(random, { status: () => ({ conditions: conditions(random) }) }),
    }),
    {
      subresources: ["status"],
      fieldSelectors: ["spec.nodeName=node", "status.phase=Pending", "spec.hostNetwork=false"],
    },
  ),
];
