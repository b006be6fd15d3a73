// What an SDK was generated from, fit to be published and the same on every machine.
import { relative, resolve } from "node:path";
import { compareText } from "../../../core/index.js";
import { toPosix } from "../../common/paths.js";
import { isGlob } from "../../sources/documents/find.js";
import { isUrl } from "../../sources/documents/read.js";
import type { Pin } from "../../sources/remote/pins.js";
import type { Input } from "../../sources/request.js";
import { isGitInput } from "../../sources/resolve/git.js";
import { displayInput, hasScheme } from "../../sources/resolve/names.js";

export interface Origin {
  /** What sort of source it is, or all that can be said of it. */
  label: string;
  source?: string | undefined;
  version?: string | undefined;
  commit?: string | undefined;
}

interface Sources {
  inputs?: readonly Input[] | undefined;
  builtin?: readonly string[] | undefined;
  fromCluster?: boolean | undefined;
}

/** Relative paths start at `base`. */
export function originsOf(
  { inputs = [], builtin = [], fromCluster }: Sources,
  { pins, kubernetes }: { pins: readonly Pin[]; kubernetes: string },
  base: string,
): Origin[] {
  const origins: Origin[] = [
    ...pins.map(originOfPin),
    ...inputs.flatMap((input) => originOfInput(input, base) ?? []),
    ...(builtin.length > 0 ? [{ label: "Kubernetes' built-in kinds", version: kubernetes }] : []),
    ...(fromCluster ? [{ label: "A live cluster" }] : []),
  ];
  const distinct = new Map(origins.map((origin) => [JSON.stringify(origin), origin]));
  return [...distinct].sort(([a], [b]) => compareText(a, b)).map(([, origin]) => origin);
}

function originOfPin({ source, version, commit }: Pin): Origin {
  return {
    label: commit !== undefined ? "Git repository" : isUrl(source) ? "URL" : "Chart",
    source: source.replace(/#query[-\w]*$/, "").replace(/^git\+file:(?:[^]*?\/)??(?=[^/]+(?:\/\/|$))/, ""),
    version,
    commit,
  };
}

/** Undefined for those that always have a pin. */
function originOfInput(input: Input, base: string): Origin | undefined {
  if (input === "-") return { label: "Standard input" };
  const { chart: address, repo } = typeof input === "string" ? { chart: input, repo: undefined } : input.helm;
  if (isUrl(address)) return { label: "URL", source: displayInput(address) };
  if (repo !== undefined || isGitInput(address) || hasScheme(address)) return undefined;
  // The folders above it depend on the machine, as does the name of the checkout itself.
  const steps = toPosix(relative(base, resolve(base, address))).split("/");
  const source = steps.findLast((step) => !/^\.*$/.test(step) && !isGlob(step));
  return { label: "Local files", source };
}
