// Many charts render their CRDs only on request, each under a value of its own naming.
import { join } from "node:path";
import type { Problem } from "../../common/diagnostics.js";
import { isObject } from "../../../core/index.js";
import { readTextFile } from "../../common/text-file.js";
import { manifestsAmong } from "../documents/find.js";
import { statOf } from "../folders.js";
import type { LocalChart } from "../request.js";

const ABOUT_CRDS = /crd|custom_?resource/i;
/** These switch CRDs off when they are true. */
const NEGATIVE = /skip|disable|exclude|omit|(?:^|\.)no(?!de)/i;
const MAX_SHOWN = 6;

export function explainNoCrds(chart: LocalChart, defaults: Record<string, unknown>): Problem {
  const values = new Map([...leavesOf(defaults), ...leavesOf(chart.values ?? {})]);
  const byName = [...values].filter(
    ([path, value]) => ABOUT_CRDS.test(path) && value === NEGATIVE.test(path),
  );
  const switches = new Map(byName.map(([path, value]) => [path, !value]));
  for (const path of guardsOfCrds(chart.path)) if (!values.get(path)) switches.set(path, true);

  const shown = [...switches].slice(0, MAX_SHOWN);
  const location = { file: chart.name };
  const message = "the chart renders no CustomResourceDefinition";
  if (shown[0] === undefined) {
    return {
      location,
      message,
      fix: "none of its values looks like a switch for CRDs; they may be in a chart of their own",
    };
  }
  const [path, value] = shown[0];
  const example = path.split(".").reduceRight((inner, key) => `{ ${key}: ${inner} }`, String(value));
  return {
    location,
    message: `${message}; these values look as if they switch CRDs on: ${shown.map((entry) => entry.join("=")).join(", ")}`,
    fix: `in a config, write the input as { helm: { chart: …, values: ${example} } }`,
  };
}

function leavesOf(values: Readonly<Record<string, unknown>>, prefix = ""): [path: string, value: unknown][] {
  return Object.entries(values).flatMap(([key, value]) =>
    isObject(value) ? leavesOf(value, `${prefix}${key}.`) : [[prefix + key, value]],
  );
}

/** The values in the `if` that opens a template of CRDs, whatever their names. An archive is not looked into. */
function guardsOfCrds(chart: string): string[] {
  const templates = join(chart, "templates");
  if (statOf(templates) === undefined) return [];
  return manifestsAmong([templates], "").flatMap((file) => {
    const text = readTextFile(file);
    const opening = text.slice(0, Math.max(0, text.indexOf("CustomResourceDefinition")));
    const conditions = opening.match(/\{\{-?\s*if\s[^}]*/g) ?? [];
    return conditions.flatMap((condition) => condition.match(/(?<=(?<!not\s+\$?)\.Values\.)[\w.]+/g) ?? []);
  });
}
