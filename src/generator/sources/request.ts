import type { Model } from "./model.js";
import type { Expansion } from "../../runtime/index.js";
import type { Fetches } from "./remote/fetches.js";
import type { Pins } from "./remote/pins.js";
import type { KubernetesVersion } from "../../schema/index.js";

/** A Helm chart, with the values to render it by. */
export interface HelmChart {
  /** A folder, a `.tgz`, an `oci://`, http(s) or `git+` URL, or the chart's name in `repo`. */
  chart: string;
  /** The URL of a chart repository or an `oci://` registry. */
  repo?: string | undefined;
  /** A version or a range such as `^1.2`, for a chart of a repository or a registry. Default: the newest. */
  version?: string | undefined;
  /** Laid over the chart's own values, and over those of `valuesFiles`. */
  values?: Readonly<Record<string, unknown>> | undefined;
  /** YAML files of values. A later one takes precedence. */
  valuesFiles?: readonly string[] | undefined;
  /** The version of Kubernetes that the chart's templates see. Default: the target's `kubernetes`. */
  kubeVersion?: string | undefined;
  /** What `.Capabilities.APIVersions` has besides the built-in kinds: `group/version` or `group/version/Kind`. */
  apiVersions?: readonly string[] | undefined;
}

export type Input = string | { helm: HelmChart };

/** Everything that says where a model comes from. */
export interface SourceRequest {
  /** Files, folders, globs, URLs, `-` for standard input, charts, kustomizations and packages. */
  inputs: readonly Input[];
  /** Relative inputs, and the paths in messages, start here. */
  cwd: string;
  /** Where the relative paths of Git repositories start, if `cwd` is a copy of the project. Default: `cwd`. */
  home?: string | undefined;
  /** Which versions of remote inputs to take. Default: the newest. */
  pins?: Pins | undefined;
  /** Shared by the requests of one run. */
  fetches?: Fetches | undefined;
  /** What aliases have added to the run's earlier requests. */
  expansion?: Expansion | undefined;
  /** Default: that of `cluster`, else the newest. */
  kubernetes?: KubernetesVersion | undefined;
  /** Built-in GroupVersions (`apps/v1`, `core/v1`), or `all`. */
  builtin?: readonly string[] | undefined;
  /** Present to read a live cluster. */
  cluster?: { kubeconfig?: string | undefined; context?: string | undefined } | undefined;
  include?: readonly string[] | undefined;
  exclude?: readonly string[] | undefined;
  /** Types an import that cannot be found as `unknown`, with a warning instead of an error. */
  allowUnresolved?: boolean | undefined;
  /** Leaves out a marker that is misspelt or cannot apply, with a warning instead of an error. */
  allowIgnoredMarkers?: boolean | undefined;
  /** `crds` reads annotated packages only, as controller-gen does. Default: `clients`. */
  purpose?: "clients" | "crds" | undefined;
  /** True if the caller chooses kinds afterwards, and so calls `refuseUnread` itself. */
  filtersLater?: boolean | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

export interface LoadedModel {
  model: Model;
  /** How many documents of each other kind were passed over. */
  skipped: Map<string, number>;
  /** Absolute paths of the files and folders whose change would change the model. */
  watchPaths: string[];
}

export interface LocalChart extends HelmChart {
  /** A folder or an archive. Absolute, as are the values files. */
  path: string;
  /** For messages. */
  name: string;
  kubernetes: KubernetesVersion;
}
