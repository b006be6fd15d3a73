// Where a controller's kind is defined, and what the clientset's target must gain to generate it.
import { join, relative, resolve } from "node:path";
import { apiVersionOf } from "../../core/index.js";
import { NEWEST_KUBERNETES } from "../../schema/index.js";
import { Diagnostics } from "../common/diagnostics.js";
import { toPosix } from "../common/paths.js";
import { modelOf } from "../config/models.js";
import { resolveTarget } from "../config/sources.js";
import { toYaml } from "../emit/crd/yaml.js";
import { readBuiltin } from "../sources/builtin/index.js";
import { fromImportPath } from "../sources/go/discover.js";
import { loadModel, type SourceRequest } from "../sources/index.js";
import type { Kind } from "../sources/model.js";
import { keyOf, Pins } from "../sources/remote/pins.js";
import { displayInput, hasScheme, loginOf } from "../sources/resolve/names.js";
import type { Clientset, KindSource } from "./clientset.js";
import type { Addition } from "./config-insertions.js";
import type { ScaffoldFile } from "./files.js";
import { findKind, groupNameOf, type KindName, kindsNamed } from "./find-kind.js";

export interface KindRequest extends KindName {
  cwd: string;
  /** An input, as `kgen clientset` takes it in `cwd`. */
  from?: string | undefined;
  cluster?: SourceRequest["cluster"];
}

/** Warnings are left for `kgen generate` to print. */
export async function findSource(
  request: KindRequest,
  clientset: Clientset,
  diagnostics: Diagnostics,
): Promise<KindSource | undefined> {
  const found = new Diagnostics();
  const isGiven = request.from !== undefined || request.cluster !== undefined;
  const source = await (isGiven ? givenSource : knownSource)(request, clientset, found);
  diagnostics.addErrorsOf(found);
  return source;
}

async function knownSource(
  request: KindRequest,
  { job, lock, fetches }: Clientset,
  diagnostics: Diagnostics,
): Promise<KindSource | undefined> {
  const inputs = await resolveTarget(job, { lock, fetches });
  const generated = (await modelOf(job, inputs, request.cwd, diagnostics)).kinds.filter(
    ({ served }) => served,
  );
  if (diagnostics.hasErrors) return undefined;
  const hints = {
    place: `the kinds of Kubernetes ${inputs.kubernetes} and of this project`,
    otherwise: "say where its CRD is, with --from <input> or --from-cluster",
  };
  const builtin = readBuiltin(["all"], inputs.kubernetes, diagnostics).kinds;
  const kind = findKind([...generated, ...builtin], request, hints, diagnostics);
  return kind && { kind, addition: generated.includes(kind) ? undefined : asBuiltin(kind) };
}

async function givenSource(
  request: KindRequest,
  { root, job, lock, fetches }: Clientset,
  diagnostics: Diagnostics,
): Promise<KindSource | undefined> {
  const { from, cwd, cluster } = request;
  if (from !== undefined && holdsSecret(from)) {
    return void diagnostics.error({
      location: { file: displayInput(from) },
      message: "this URL has a login or a token, which would be saved in the config",
      fix: "add the input there yourself with the secret from the environment, run `kgen update`, and leave out --from",
    });
  }
  const input = from && asInConfig(from, cwd, job.base);
  const { kubernetes = NEWEST_KUBERNETES, allowUnresolved, allowIgnoredMarkers } = job.target;
  // An input that the lock has already stays at its version.
  const pins = new Pins((wanted, prefer = () => true) =>
    lock.pinsOf(job).find((pin) => keyOf(pin) === keyOf(wanted) && prefer(pin)),
  );
  const settings = { kubernetes, allowUnresolved, allowIgnoredMarkers, cluster, pins, fetches };
  const inputs = input === undefined ? [] : [input];
  const { model } = await loadModel({ ...settings, inputs, cwd: job.base, filtersLater: true }, diagnostics);
  if (diagnostics.hasErrors) return undefined;
  const place = `the kinds of ${from === undefined ? "the cluster" : displayInput(from)}`;
  const hints = { place, otherwise: "check that this is where its CRD is, and that it serves this version" };
  const kind = findKind(
    model.kinds.filter(({ served }) => served),
    request,
    hints,
    diagnostics,
  );
  if (kind === undefined) return undefined;
  if (input !== undefined && input !== "-")
    return { kind, addition: { key: "inputs", item: input }, pins: pins.used };

  if (kind.crd !== undefined) {
    const copy = copyOf(kind, kind.crd.document);
    return {
      kind,
      copy,
      addition: { key: "inputs", item: toPosix(relative(job.base, join(root, copy.path))) },
    };
  }
  const name = { ...kind, group: groupNameOf(kind) };
  if (kindsNamed(readBuiltin(["all"], kubernetes, diagnostics).kinds, name).length > 0)
    return { kind, addition: asBuiltin(kind) };
  return void diagnostics.error(
    kind.unread ?? {
      message: `${apiVersionOf(kind)} has no CRD that the project could keep`,
      fix: "save its OpenAPI documents in a folder, as docs/builtin.md describes, and give that to --from",
    },
  );
}

function asBuiltin(kind: Kind): Addition {
  return { key: "builtin", item: `${groupNameOf(kind)}/${kind.version}` };
}

/** Without what a server adds to it. */
function copyOf(
  { plural, group }: Kind,
  { apiVersion, kind, spec }: Readonly<Record<string, unknown>>,
): ScaffoldFile {
  const name = `${plural}.${group}`;
  return {
    path: `vendor/crds/${name}.yaml`,
    content: toYaml({ apiVersion, kind, metadata: { name }, spec }),
  };
}

function holdsSecret(input: string): boolean {
  if (!hasScheme(input) || /^git\+(?:ssh|file):/i.test(input)) return false;
  return (
    loginOf(input) !== undefined || /[?&][^=&]*(?:token|sig|key|secret|password|auth)[^=&]*=/i.test(input)
  );
}

/** A config's paths start at its own folder. */
function asInConfig(input: string, cwd: string, base: string): string {
  const moved = (path: string): string => toPosix(relative(base, resolve(cwd, path))) || ".";
  const [, repository, rest] =
    /^git\+file:(?:\/\/(?=\.))?(?![a-z]:|\/)(.+?)((?:\/\/|\?).*)?$/is.exec(input) ?? [];
  if (repository !== undefined) return `git+file:${moved(repository)}${rest ?? ""}`;
  return input === "-" || hasScheme(input) || /^git\+/i.test(input)
    ? input
    : moved(fromImportPath(input, cwd));
}
