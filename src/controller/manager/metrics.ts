import { collectDefaultMetrics, Counter, exponentialBuckets, Gauge, Histogram, Registry } from "prom-client";
import { type ApiRequest, isApiError, type Transport } from "../../runtime/index.js";
import type { WorkQueue, WorkQueueStats } from "../queue/work-queue.js";
import type { PathMeter } from "../webhook/handlers.js";
import { WebhookMetrics } from "../webhook/metrics.js";
import type { Route } from "./endpoints.js";
import { isProbing } from "./probing.js";

export type Outcome = "success" | "requeue_after" | "error" | "terminal" | "timeout";

export interface ControllerMeter {
  record(outcome: Outcome, waitedMs: number, workedMs: number): void;
}

// controller-runtime's, so that its dashboards and alerts work unchanged.
const RECONCILE_BUCKETS = [
  0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.25, 1.5,
  1.75, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 10, 15, 20, 25, 30, 40, 50, 60,
];
const DECADE_BUCKETS = exponentialBuckets(1e-8, 10, 12).map((bound) => Number(bound.toPrecision(1)));
const RESULTS = ["success", "error", "requeue", "requeue_after"];
const SWITCHING_PROTOCOLS = 101;
const CONTROLLER = ["controller"];
const QUEUE = ["name", "controller"];

type Labels = Record<string, string | number>;

/** One manager's metrics, in a registry of its own. */
export class Metrics {
  readonly registry = new Registry();
  readonly #queues = new Map<string, WorkQueue>();
  readonly #reconciles = this.#counter("controller_runtime_reconcile_total", "Reconciles, by result", [
    ...CONTROLLER,
    "result",
  ]);
  readonly #errors = this.#counter(
    "controller_runtime_reconcile_errors_total",
    "Reconciles that threw",
    CONTROLLER,
  );
  readonly #terminal = this.#counter(
    "controller_runtime_terminal_reconcile_errors_total",
    "Errors that are not retried",
    CONTROLLER,
  );
  readonly #timeouts = this.#counter(
    "controller_runtime_reconcile_timeouts_total",
    "Reconciles that timed out",
    CONTROLLER,
  );
  readonly #requests = this.#counter("rest_client_requests_total", "Requests to the API server", [
    "code",
    "method",
  ]);
  readonly #time = this.#histogram(
    "controller_runtime_reconcile_time_seconds",
    "How long a reconcile took",
    CONTROLLER,
    RECONCILE_BUCKETS,
  );
  readonly #waited = this.#histogram(
    "workqueue_queue_duration_seconds",
    "How long a key waited",
    QUEUE,
    DECADE_BUCKETS,
  );
  readonly #worked = this.#histogram(
    "workqueue_work_duration_seconds",
    "How long a worker held a key",
    QUEUE,
    DECADE_BUCKETS,
  );
  readonly #workers = this.#gauge("controller_runtime_max_concurrent_reconciles", "Workers", CONTROLLER);
  readonly #leader = this.#gauge("leader_election_master_status", "1 on the leader, 0 on the others", [
    "name",
  ]);

  #webhooks: WebhookMetrics | undefined;

  constructor() {
    const seconds = ({ activeMs }: WorkQueueStats): number[] => activeMs.map((ms) => ms / 1000);
    this.#fromQueues(Counter, "workqueue_adds_total", "Keys added", QUEUE, ({ adds }) => adds);
    this.#fromQueues(
      Counter,
      "workqueue_retries_total",
      "Keys added with backoff",
      QUEUE,
      ({ retries }) => retries,
    );
    this.#fromQueues(
      Gauge,
      "controller_runtime_active_workers",
      "Busy workers",
      CONTROLLER,
      ({ activeMs }) => activeMs.length,
    );
    this.#fromQueues(
      Gauge,
      "workqueue_unfinished_work_seconds",
      "Time spent on the keys now held",
      QUEUE,
      (stats) => seconds(stats).reduce((sum, held) => sum + held, 0),
    );
    this.#fromQueues(
      Gauge,
      "workqueue_longest_running_processor_seconds",
      "The longest that a key has been held",
      QUEUE,
      (stats) => Math.max(0, ...seconds(stats)),
    );
    const depth: Gauge = this.#gauge(
      "workqueue_depth",
      "Keys waiting for a worker",
      [...QUEUE, "priority"],
      () => {
        depth.reset();
        for (const [name, queue] of this.#queues) {
          for (const [priority, size] of new Map([[0, 0], ...queue.stats().depth])) {
            depth.set({ name, controller: name, priority }, size);
          }
        }
      },
    );
  }

  readonly route: Route = ({ pathname }) => {
    if (pathname !== "/metrics") return undefined;
    return this.registry
      .metrics()
      .then((body) => ({ status: 200, body, contentType: this.registry.contentType }));
  };

  /** Only for a manager that serves them: prom-client never stops the observers behind these. */
  addProcessMetrics(): void {
    if (this.registry.getSingleMetric("process_cpu_seconds_total")) return;
    collectDefaultMetrics({ register: this.registry });
  }

  setLeader(name: string, isLeader: boolean): void {
    this.#leader.set({ name }, Number(isLeader));
  }

  meter(controller: string, concurrency: number, queue: WorkQueue): ControllerMeter {
    const labels = { controller };
    const queueLabels = { name: controller, controller };
    this.#queues.set(controller, queue);
    this.#workers.set(labels, concurrency);
    // A series that appears only with its first error has no rate for an alert to see.
    for (const result of RESULTS) this.#reconciles.inc({ controller, result }, 0);
    for (const counter of [this.#errors, this.#terminal, this.#timeouts]) counter.inc(labels, 0);
    return {
      record: (outcome, waitedMs, workedMs) => {
        const result = outcome === "terminal" || outcome === "timeout" ? "error" : outcome;
        this.#reconciles.inc({ controller, result });
        if (result === "error") this.#errors.inc(labels);
        if (outcome === "terminal") this.#terminal.inc(labels);
        if (outcome === "timeout") this.#timeouts.inc(labels);
        this.#time.observe(labels, workedMs / 1000);
        this.#worked.observe(queueLabels, workedMs / 1000);
        this.#waited.observe(queueLabels, waitedMs / 1000);
      },
    };
  }

  webhookMeter(path: string): PathMeter {
    return (this.#webhooks ??= new WebhookMetrics(this.registry, DECADE_BUCKETS)).meterFor(path);
  }

  /** The same transport, with its requests counted, those of probes urgent, and a field manager if it had none. */
  counting(transport: Transport, fieldManager: string): Transport {
    const send = async <Request extends ApiRequest, Reply extends object>(
      request: Request,
      through: (request: Request) => Promise<Reply>,
    ): Promise<Reply> => {
      const { method } = request;
      try {
        const reply = await through(isProbing() ? { ...request, urgent: true } : request);
        this.#requests.inc({ code: "status" in reply ? Number(reply.status) : SWITCHING_PROTOCOLS, method });
        return reply;
      } catch (error) {
        this.#requests.inc({ code: isApiError(error) ? error.code : "<error>", method });
        throw error;
      }
    };
    return {
      namespace: transport.namespace,
      fieldManager: transport.fieldManager ?? fieldManager,
      request: (request) => send(request, (sent) => transport.request(sent)),
      stream: (request) => send(request, (sent) => transport.stream(sent)),
      ...(transport.upgrade && { upgrade: (request) => send(request, (sent) => transport.upgrade!(sent)) }),
      close: () => transport.close(),
      [Symbol.asyncDispose]: () => transport.close(),
    };
  }

  #counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  #gauge(name: string, help: string, labelNames: string[], collect?: () => void): Gauge {
    return new Gauge({ name, help, labelNames, registers: [this.registry], ...(collect && { collect }) });
  }

  #histogram(name: string, help: string, labelNames: string[], buckets: number[]): Histogram {
    return new Histogram({ name, help, labelNames, buckets, registers: [this.registry] });
  }

  /** Read from the queues at each scrape, which keeps the queue free of metrics. */
  #fromQueues(
    Metric: typeof Counter | typeof Gauge,
    name: string,
    help: string,
    labelNames: string[],
    read: (stats: WorkQueueStats) => number,
  ): void {
    const collect = (): void => {
      metric.reset();
      for (const [controller, queue] of this.#queues) {
        const labels: Labels = Object.fromEntries(labelNames.map((label) => [label, controller]));
        metric.inc(labels, read(queue.stats()));
      }
    };
    const metric = new Metric({ name, help, labelNames, registers: [this.registry], collect });
  }
}
