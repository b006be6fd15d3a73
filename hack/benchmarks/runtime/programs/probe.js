// Plain JavaScript, so that no loader's cost lands in the figures.
const [scenario, kubeconfig, count, kind] = process.argv.slice(2);
const WARM_UP_GETS = 200;

export function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** What is still held after a full collection. It needs `--expose-gc`. */
export function heapMb() {
  globalThis.gc();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

async function timed(work) {
  const [cpu, wall] = [cpuMs(), performance.now()];
  await work();
  return { cpuMs: cpuMs() - cpu, wallMs: performance.now() - wall };
}

/** The longest gap between the ticks of a short interval, while the work runs. */
async function longestStall(work) {
  let [last, longest] = [performance.now(), 0];
  const tick = () => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 5);
  await work();
  tick();
  clearInterval(timer);
  return longest;
}

/** Starts an informer, and resolves once its handler has had this many adds and updates. */
function inform(client, events) {
  return new Promise((resolve, reject) => {
    let seen = 0;
    client.inform(kind, () => ++seen === events && resolve()).catch(reject);
  });
}

const SCENARIOS = {
  async get(client, gets) {
    const repeat = async (times) => {
      for (let n = 0; n < times; n++) {
        if ((await client.get()).spec.size !== 3) throw new Error("the wrong object came");
      }
    };
    await repeat(WARM_UP_GETS);
    return timed(() => repeat(gets));
  },
  watch: (client, events) => timed(() => inform(client, events)),
  async sync(client, objects) {
    let stallMs;
    const cost = await timed(async () => (stallMs = await longestStall(() => inform(client, objects))));
    const peakRssMb = process.resourceUsage().maxRSS / 1024;
    return { ...cost, stallMs, peakRssMb, ...(kind === "Manor" && client.timeLookups?.()) };
  },
  async heap(client, objects) {
    const before = heapMb();
    await inform(client, objects);
    return { heapMb: heapMb() - before };
  },
  /** The first of this many shards. 1 is the whole, with no shard option. */
  async shard(client, shards) {
    const before = heapMb();
    let objects = 0;
    const shard = shards > 1 ? { index: 0, count: shards } : undefined;
    const cost = await timed(() => client.informShard(kind, shard, () => objects++));
    return { ...cost, objects, heapMb: heapMb() - before };
  },
  /** The whole heap after a twentieth of the events, and after all of them. */
  updates: (client, events) =>
    new Promise((resolve, reject) => {
      let [seen, earlyHeapMb] = [0, NaN];
      const onEvent = () => {
        if (++seen === events / 20) earlyHeapMb = heapMb();
        if (seen === events) resolve({ earlyHeapMb, heapMb: heapMb() });
      };
      client.inform(kind, onEvent).catch(reject);
    }),
};

/** Runs the scenario named on the command line with one library, and prints its figures as JSON. */
export async function probe(load, connect) {
  let library;
  let figures = await timed(async () => (library = await load()));
  if (scenario !== "import")
    figures = await SCENARIOS[scenario](await connect(library, kubeconfig), Number(count));
  process.stdout.write(JSON.stringify(figures), () => process.exit());
}
