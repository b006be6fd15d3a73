import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import type { PathMeter } from "./handlers.js";
import { CONVERT_PATH } from "../../core/index.js";

/** controller-runtime's webhook metrics, under its names. */
export class WebhookMetrics {
  readonly #requests: Counter;
  readonly #inFlight: Gauge;
  readonly #latency: Histogram;
  readonly #admissionPanics: Counter;
  readonly #conversionPanics: Counter;

  constructor(registry: Registry, buckets: number[]) {
    const registers = [registry];
    this.#requests = new Counter({
      name: "controller_runtime_webhook_requests_total",
      help: "Webhook requests, by HTTP status",
      labelNames: ["webhook", "code"],
      registers,
    });
    this.#inFlight = new Gauge({
      name: "controller_runtime_webhook_requests_in_flight",
      help: "Webhook requests being served",
      labelNames: ["webhook"],
      registers,
    });
    this.#latency = new Histogram({
      name: "controller_runtime_webhook_latency_seconds",
      help: "How long a webhook request took",
      labelNames: ["webhook"],
      buckets,
      registers,
    });
    this.#admissionPanics = new Counter({
      name: "controller_runtime_webhook_panics_total",
      help: "Admission handlers that failed by a mistake in their code",
      registers,
    });
    this.#conversionPanics = new Counter({
      name: "controller_runtime_conversion_webhook_panics_total",
      help: "Converters that failed by a mistake in their code",
      registers,
    });
  }

  meterFor(webhook: string): PathMeter {
    const labels = { webhook };
    // A series that appears only with its first error has no rate for an alert to see.
    for (const code of [200, 500]) this.#requests.inc({ webhook, code }, 0);
    this.#inFlight.set(labels, 0);
    return {
      begin: () => this.#inFlight.inc(labels),
      end: (code, seconds) => {
        this.#inFlight.dec(labels);
        this.#requests.inc({ webhook, code });
        this.#latency.observe(labels, seconds);
      },
      panic: () => (webhook === CONVERT_PATH ? this.#conversionPanics : this.#admissionPanics).inc(),
    };
  }
}
