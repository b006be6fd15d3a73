// Pairs of versions that differ, each with the writes of an object's life in v1.
import { integer, object, text } from "../support/crds.js";
import { keyed, list, map, set, type Versions } from "./support.js";

const boolean = { type: "boolean" };
const ports = keyed("port", { port: integer, name: text });
const limits = object({ cpu: text, memory: text });

/** Renames, nests, flattens, swaps, splits and joins, in the spec and the status. */
export const RESHAPED: Versions = {
  v1: {
    spec: {
      size: integer,
      workers: integer,
      image: text,
      left: text,
      right: text,
      fast: boolean,
      address: text,
      ports,
      tags: set(text),
      rooms: map(object({ beds: integer })),
      tuning: object({ level: integer }),
      limits,
      scratch: object({ medium: text }),
      args: list(text),
      serial: integer,
    },
    status: { phase: text, ready: integer },
    count: "size",
  },
  v2: {
    spec: {
      replicas: integer,
      pool: integer,
      container: object({ image: text, limits, scratch: object({ medium: text }), argv: list(text) }),
      left: text,
      right: text,
      mode: { ...text, enum: ["Slow", "Fast"] },
      host: text,
      port: integer,
      service: object({ ports }),
      marks: set(text),
      chambers: map(object({ beds: integer })),
      level: integer,
      id: integer,
    },
    status: { state: text, ready: integer },
    count: "replicas",
  },
  up: ({ spec: s, status }) => ({
    spec: s && {
      replicas: s.size,
      pool: s.workers,
      container: unlessEmpty({ image: s.image, limits: s.limits, scratch: s.scratch, argv: s.args }),
      left: s.right,
      right: s.left,
      mode: s.fast === undefined ? undefined : s.fast ? "Fast" : "Slow",
      host: s.address?.split(":")[0],
      port: s.address && Number(s.address.split(":")[1]),
      service: unlessEmpty({ ports: s.ports }),
      marks: s.tags,
      chambers: s.rooms,
      level: s.tuning?.level,
      id: s.serial,
    },
    status: status && { state: status.phase, ready: status.ready },
  }),
  down: ({ spec: s, status }) => ({
    spec: s && {
      size: s.replicas,
      workers: s.pool,
      image: s.container?.image,
      limits: s.container?.limits,
      scratch: s.container?.scratch,
      args: s.container?.argv,
      left: s.right,
      right: s.left,
      fast: s.mode && s.mode === "Fast",
      address: s.host && `${s.host}:${s.port}`,
      ports: s.service?.ports,
      tags: s.marks,
      rooms: s.chambers,
      tuning: unlessEmpty({ level: s.level }),
      serial: s.id,
    },
    status: status && { phase: status.state, ready: status.ready },
  }),
};

function unlessEmpty(fields: object) {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined;
}

export type Write = [verb: "create" | "apply" | "patch", manager: string, subresource: string, content: any];

/** Equal values have different owners, so that no value tells where a field went. */
// prettier-ignore
export const SHARED: Write[] = [
  ["apply", "ann", "", { metadata: { labels: { tier: "web" }, finalizers: ["example.com/hold"] }, spec: { size: 2, left: "x", image: "nginx", fast: false, ports: [{ port: 80 }, { port: 81, name: "a<b" }], tags: ["a<b", "both"], scratch: {}, args: [] } }],
  ["apply", "bob", "", { spec: { workers: 2, right: "x", image: "nginx", address: "db:5432", ports: [{ port: 82, name: "x" }], tags: ["b", "both"], rooms: { hall: { beds: 2 } }, tuning: { level: 2 } } }],
  ["patch", "ann", "", { spec: { limits: { cpu: "1" } } }],
  ["apply", "ann", "/status", { status: { phase: "x" } }],
  ["patch", "operator", "/status", { status: { ready: 2 } }],
  ["patch", "autoscaler", "/scale", { spec: { replicas: 3 } }],
];

// prettier-ignore
export const CREATED: Write[] = [
  ["create", "kubectl-create", "", { spec: { size: 1, image: "nginx", left: "x", fast: true, ports: [{ port: 80, name: "http" }], tags: ["a"], rooms: { hall: { beds: 1 } }, limits: { cpu: "1", memory: "1" }, args: ["-v"] } }],
  ["patch", "editor", "", { spec: { limits: { cpu: "2" }, rooms: { hall: { beds: 2 } } } }],
];

const named = { name: text, value: text };

/** Lists and maps whose parts are owned in another way. */
export const REGROUPED: Versions = {
  v1: {
    spec: {
      hosts: list(object(named)),
      env: map(text),
      zones: set(text),
      csv: text,
      vars: keyed("name", named),
    },
  },
  v2: {
    spec: {
      hosts: keyed("name", named),
      env: keyed("name", named),
      areas: list(text),
      words: set(text),
      vars: map(text),
    },
  },
  up: ({ spec: s = {} }) => ({
    spec: {
      hosts: s.hosts,
      env: s.env && Object.entries(s.env).map(([name, value]) => ({ name, value })),
      areas: s.zones,
      words: s.csv?.split(","),
      vars: s.vars && Object.fromEntries(s.vars.map(({ name, value }) => [name, value])),
    },
  }),
  down: ({ spec: s = {} }) => ({
    spec: {
      hosts: s.hosts,
      env: s.env && Object.fromEntries(s.env.map(({ name, value }) => [name, value])),
      zones: s.areas,
      csv: s.words?.join(),
      vars: s.vars && Object.entries(s.vars).map(([name, value]) => ({ name, value })),
    },
  }),
};

// prettier-ignore
export const GROUPED: Write[] = [
  ["apply", "ann", "", { spec: { hosts: [{ name: "a" }, { name: "b", value: "x" }], env: { A: "x" }, zones: ["north", "south"], vars: [{ name: "V", value: "x" }] } }],
  ["apply", "bob", "", { spec: { env: { B: "x" }, csv: "one,two", vars: [{ name: "W", value: "x" }] } }],
];
