import { join } from "node:path";
import type { Diagnostics } from "../common/diagnostics.js";
import { displayPath } from "../common/paths.js";
import { apiVersionOf } from "../../core/index.js";
import { controllerGenPlural } from "../sources/markers/plural.js";
import {
  declares,
  type KindVersions,
  readSample,
  readSources,
  readVersions,
  shortGroupOf,
  type Source,
} from "./apis.js";
import { copyVersion } from "./copy-version.js";
import { checkFree, type Created, createFiles } from "./files.js";
import type { Project } from "./project.js";
import {
  type Api,
  type ApiContent,
  apiFiles,
  controllerFiles,
  DECLARED_SUFFIXES,
  placeholderContent,
} from "./templates/api.js";

export interface CreateApiOptions {
  cwd: string;
  /** Without the project's domain. */
  group: string;
  version: string;
  kind: string;
  /** Default: that of the kind's other versions, else the English one. */
  plural?: string | undefined;
  /** Default: as in the kind's other versions, else true. */
  namespaced?: boolean | undefined;
  /** Default: true, unless another version of the kind exists. */
  controller?: boolean | undefined;
}

type Stored = KindVersions["kinds"][number];

/** Adds a kind to a project. It only ever creates files: the project finds its APIs and controllers by folder. */
export function createApi(project: Project, options: CreateApiOptions, diagnostics: Diagnostics): Created {
  const destination = { root: project.root, cwd: options.cwd };
  const sources = readSources(project);
  const shortGroup = shortGroupOf(options.group, project);
  const stored = storedVersionOf(readVersions(sources, { ...options, shortGroup }, diagnostics), diagnostics);
  if (diagnostics.hasErrors) return { files: [] };

  const api = describeApi(project, { ...options, shortGroup }, sources, stored);
  const content = stored === undefined ? placeholderContent(api) : copiedContent(project, api, stored);
  const hasController = options.controller ?? stored === undefined;
  const files = [
    ...apiFiles(api, content),
    ...(hasController ? controllerFiles(api, stored === undefined) : []),
  ];
  checkFree(files, destination, "choose another kind or version, or move the files away", diagnostics);
  if (!diagnostics.hasErrors) checkClashes(api, sources, stored, options.cwd, diagnostics);
  if (diagnostics.hasErrors) return { files: [] };
  return { files: createFiles(files, destination, diagnostics), note: stored && noteOnCopy(api, stored) };
}

function noteOnCopy({ shortGroup, version, kind }: Api, stored: Stored): string {
  const command = `kgen create webhook --group ${shortGroup} --version ${stored.version} --kind ${kind} --conversion`;
  return `${version} is a copy of ${stored.version}, which is still the stored version. Before their fields differ, run:\n  ${command}`;
}

function storedVersionOf({ kinds }: KindVersions, diagnostics: Diagnostics): Stored | undefined {
  const [first] = kinds;
  const stored = kinds.find(({ storage }) => storage);
  if (first !== undefined && stored === undefined) {
    diagnostics.error({
      location: first.location,
      message: `no version of ${first.kind} is marked as the stored one, so there is none to copy`,
      fix: "put +kubebuilder:storageversion on the version that your clusters store",
    });
  }
  return stored;
}

function describeApi(
  { domain }: Project,
  options: CreateApiOptions & { shortGroup: string },
  sources: readonly Source[],
  stored: Stored | undefined,
): Api {
  const { shortGroup, version, kind } = options;
  const hasNamesake = sources.some((source) => source.group !== shortGroup && declares(source, kind));
  return {
    shortGroup,
    group: stored?.group ?? `${shortGroup}.${domain}`,
    version,
    kind,
    plural: options.plural ?? stored?.plural ?? controllerGenPlural(kind),
    namespaced: options.namespaced ?? stored?.scope !== "Cluster",
    // A manager's controllers need different names.
    controllerName: hasNamesake ? `${kind.toLowerCase()}.${shortGroup}` : undefined,
  };
}

/** The server prunes an object to each version that it passes through, so any other start would lose fields. */
function copiedContent(project: Project, api: Api, stored: Stored): ApiContent {
  const { shortGroup, version } = api;
  const folder = join(project.root, "api", shortGroup, version);
  const [from, to] = [apiVersionOf(stored), apiVersionOf(api)];
  return {
    ...copyVersion({ stored, version, folder }),
    sample: readSample(project, shortGroup, stored)?.replaceAll(/^["']?apiVersion\b.*/gm, (line) =>
      line.replace(from, to),
    ),
  };
}

function checkClashes(
  { kind, plural, namespaced, shortGroup, version }: Api,
  sources: readonly Source[],
  stored: Stored | undefined,
  cwd: string,
  diagnostics: Diagnostics,
): void {
  if (stored !== undefined && (stored.plural !== plural || (stored.scope === "Cluster") === namespaced)) {
    diagnostics.error({
      location: stored.location,
      message: `every version of ${kind} must have this one's plural and scope`,
      fix: "leave out --plural and --namespaced",
    });
  }
  // A copy renames the other types that it brings along.
  const names = stored === undefined ? DECLARED_SUFFIXES.map((suffix) => kind + suffix) : [kind];
  for (const source of sources.filter(({ group }) => group === shortGroup)) {
    const report = (message: string, fix: string): void =>
      diagnostics.error({ location: { file: displayPath(cwd, source.path) }, message, fix });
    const taken = names.find((name) => declares(source, name));
    if (source.version === version && taken !== undefined) {
      report(`already declares ${taken}`, "choose another kind");
    } else if (stored === undefined && pluralsIn(source.text).includes(plural)) {
      report(`already uses the plural ${plural}`, "give another with --plural");
    }
  }
}

function pluralsIn(text: string): string[] {
  return [...text.matchAll(/\+kubebuilder:resource:.*\bpath="?([a-z0-9-]+)/g)].map(
    ([, plural = ""]) => plural,
  );
}
