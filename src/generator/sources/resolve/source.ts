import type { Diagnostics, Problem } from "../../common/diagnostics.js";
import type { BlockYamlReader } from "../documents/block-yaml.js";
import type { Document } from "../documents/parse.js";
import type { Fetches } from "../remote/fetches.js";
import type { Pins } from "../remote/pins.js";
import type { Input } from "../request.js";
import type { KubernetesVersion } from "../../../schema/index.js";

/** Text that holds YAML or JSON documents: a file, a download, or what a program rendered. */
export interface Manifest {
  /** The absolute path, if it is a file. Of two manifests with one id, the second is not read. */
  id: string;
  /** For the error if it is empty. Absent if it may be. */
  name?: string | undefined;
  /** The input in which it was found, if that is a folder. */
  folder?: string | undefined;
  read(diagnostics: Diagnostics, shortcut: BlockYamlReader): Promise<Document[]> | Document[];
}

/** The folders of annotated packages. */
export interface Packages {
  go: string[];
  typescript: string[];
}

/** What an input turned out to be, with everything remote fetched and everything rendered. */
export interface Source {
  type: "stdin" | "url" | "git" | "chart" | "kustomization" | "packages" | "glob" | "files";
  manifests?: readonly Manifest[] | undefined;
  packages?: Packages | undefined;
  /** If no manifest defines a kind, the packages below this folder count instead. */
  folder?: string | undefined;
  /** What to say if the source gives no kind at all. */
  explainEmpty?: (() => Promise<Problem> | Problem) | undefined;
  /** Whether a program made the manifests, so that the reason why they hold no kind is not plain to see. */
  isRendered?: boolean | undefined;
  watchPaths?: readonly string[] | undefined;
  /** Set if its files lie in the cache. */
  checkout?: Checkout | undefined;
}

/** A fetched tree of files, and what messages call it. */
export interface Checkout {
  folder: string;
  name: string;
  /** Submodules, and links that lead out of the tree or nowhere. */
  omitted: readonly { kind: string; path: string }[];
}

export interface ResolveContext {
  /** Relative paths start here. */
  cwd: string;
  /** The paths of local Git repositories start here. */
  home: string;
  /** Set while resolving a path inside a repository. Nothing outside it may be read. */
  checkout?: Checkout | undefined;
  /** `kgen crd` reads nothing but packages. */
  packagesOnly: boolean;
  /** What a chart's templates see. */
  kubernetes: KubernetesVersion;
  diagnostics: Diagnostics;
  pins: Pins;
  fetches: Fetches;
  /** For a source that holds another, as a repository does. */
  resolve(input: Input, context: ResolveContext): Promise<Source>;
}

/** One kind of source. Gives undefined for an input that is not of its kind. */
export type Resolver = (
  input: Input,
  context: ResolveContext,
) => Promise<Source | undefined> | Source | undefined;

/** Why an input cannot be resolved. */
export class SourceError extends Error {
  readonly problem: Problem;

  /** `name` is the input's, fit for a message. */
  constructor(name: string, message: string, fix: string) {
    super(message);
    this.problem = { location: { file: name }, message, fix };
  }
}
