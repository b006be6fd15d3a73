import { Window } from "happy-dom";
import { KubernetesProvider } from "kgen/react";
import type { Transport } from "kgen/runtime";
import { createElement, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { onTestFinished, vi } from "vitest";

/** Only `window` is stubbed, so that `fetch` and the timers stay Node's. */
export function container(): any {
  const window = new Window();
  vi.stubGlobal("window", window);
  return window.document.createElement("div");
}

export function mount() {
  const element = container();
  const root = createRoot(element);
  onTestFinished(() => root.unmount());
  return { element, render: (tree: ReactNode) => flushSync(() => root.render(tree)) };
}

export function provide(transport: Transport, ...children: ReactNode[]) {
  return createElement(KubernetesProvider, { transport }, ...children);
}

/** A hook's result as a line: `loading`, `a b`, `a b reconnecting ECONNRESET`, `error 403`. */
function describeResult({ items, object, loading, error, reconnecting }: any): string {
  const names = (items ?? (object ? [object] : [])).map(({ metadata }: any) => metadata.name);
  const trouble = error ? [reconnecting ? "reconnecting" : "error", error.code ?? error.message] : [];
  return [...names, ...(loading ? ["loading"] : []), ...trouble].join(" ") || "none";
}

/** A component that calls a hook. `lines` has what its renders saw, without repeats. */
export function probe(hook: (...args: any[]) => unknown) {
  const results: any[] = [];
  const lines: string[] = [];
  const Probe = ({ args }: { args: unknown[] }) => {
    const result = hook(...args);
    const line = describeResult(result);
    results.push(result);
    if (line !== lines.at(-1)) lines.push(line);
    return line;
  };
  return { results, lines, with: (...args: unknown[]) => createElement(Probe, { args }) };
}
