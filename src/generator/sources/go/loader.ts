// Finds and reads the packages that the roots import, each once and only when a type needs it.
import { relative } from "node:path";
import type { Diagnostics } from "../../common/diagnostics.js";
import { displayPath, toPosix } from "../../common/paths.js";
import {
  builtinType,
  hasBuiltinPackage,
  type KubernetesVersion,
  NEWEST_KUBERNETES,
} from "../../../schema/index.js";
import { readSourceFile } from "../code/source-file.js";
import { type Found, typeIdOf, type Unresolved } from "../markers/declarations.js";
import { isBuiltinPackage, wellKnownSchema } from "../markers/well-known.js";
import { type Located, Modules } from "./modules.js";
import type { Environment } from "../../../runtime/index.js";
import { GoPackage, type Surroundings } from "./package.js";
import type { Parse } from "./parser.js";

export interface LoaderOptions {
  cwd: string;
  purpose?: "clients" | "crds" | undefined;
  /** Whose types the snapshot gives. Default: the newest. */
  kubernetes?: KubernetesVersion | undefined;
  /** False reads Kubernetes' own types from source only. Default: true. */
  snapshot?: boolean | undefined;
  /** Gives GOMODCACHE, GOPATH and GOWORK. Default: `process.env`. */
  environment?: Environment | undefined;
}

export class Loader implements Surroundings {
  readonly parse: Parse;
  readonly roots: GoPackage[];
  /** The user's own folders and module files that were read. */
  readonly watchPaths = new Set<string>();
  readonly #options: LoaderOptions;
  readonly #diagnostics: Diagnostics;
  readonly #modules: Modules[] = [];
  readonly #located = new Map<string, Located | undefined>();
  readonly #packages = new Map<string, GoPackage>();

  constructor(folders: readonly string[], parse: Parse, options: LoaderOptions, diagnostics: Diagnostics) {
    this.parse = parse;
    this.#options = options;
    this.#diagnostics = diagnostics;
    const paths = [...new Set(folders)].sort().flatMap((folder) => this.#addRoot(folder) ?? []);
    this.roots = paths.flatMap((path) => this.load(path) ?? []);
  }

  display(path: string): string {
    return displayPath(this.#options.cwd, path);
  }

  read(path: string): string | undefined {
    return readSourceFile(path, this.display(path), this.#diagnostics);
  }

  load(path: string): GoPackage | undefined {
    const located = this.#locate(path);
    if (located === undefined || this.#packages.has(path)) return this.#packages.get(path);
    const loaded = new GoPackage(located.folder, path, located.origin === "local", this);
    this.#packages.set(path, loaded);
    if (located.origin !== "cache") this.watchPaths.add(located.folder);
    loaded.read();
    return loaded;
  }

  declares(path: string, name: string): boolean {
    return wellKnownSchema(typeIdOf(path, name)) !== undefined || !("problem" in this.find(path, name));
  }

  find(path: string, name: string): Found {
    const { snapshot = true, purpose, kubernetes = NEWEST_KUBERNETES } = this.#options;
    const origin = this.#locate(path)?.origin;
    const finished =
      snapshot && isBuiltinPackage(path) ? builtinType(typeIdOf(path, name), kubernetes) : undefined;
    // A module cache is on one machine and not on the next, so clients prefer the snapshot to it.
    if (finished !== undefined && (origin === undefined || (origin === "cache" && purpose !== "crds"))) {
      if (purpose !== "crds") return { finished };
      if (this.#isNewerThanSnapshot(path)) return this.#missing(path, name);
      this.#warnOfSnapshot(path, kubernetes);
      return { finished };
    }
    const from = this.load(path)?.declaration;
    const declaration = from?.types.get(name);
    if (from !== undefined && declaration !== undefined) return { package: from, declaration };
    if (from === undefined) return this.#missing(path, name);
    return {
      problem: `package ${path} declares no type ${name}`,
      fix: `check the name against ${from.location.file}`,
    };
  }

  #addRoot(folder: string): string | undefined {
    const { cwd, environment = process.env } = this.#options;
    const modules = new Modules(folder, environment);
    if (!this.#modules.some(({ main }) => main !== undefined && main.file === modules.main?.file))
      this.#modules.push(modules);
    for (const file of modules.files) this.watchPaths.add(file);
    const path = modules.importPathOf(folder) ?? (toPosix(relative(cwd, folder)) || ".");
    const twin = this.#located.get(path);
    if (twin === undefined) {
      this.#located.set(path, { folder, origin: "local" });
      return path;
    }
    this.#diagnostics.error({
      message: `this folder and ${this.display(twin.folder)} are both the package ${path}`,
      location: { file: this.display(folder) },
      fix: "remove one of them from the inputs",
    });
    return undefined;
  }

  #locate(path: string): Located | undefined {
    if (!this.#located.has(path)) {
      const first = (found: Located | undefined, modules: Modules): Located | undefined =>
        found ?? modules.locate(path);
      this.#located.set(path, path === "" ? undefined : this.#modules.reduce(first, undefined));
    }
    return this.#located.get(path);
  }

  #requirementOf(path: string): { requirement: string; file: string } | undefined {
    for (const modules of this.#modules) {
      const requirement = modules.requirementOf(path);
      if (requirement !== undefined)
        return { requirement, file: this.display(modules.main?.file ?? "go.mod") };
    }
    return undefined;
  }

  /** Each release adds fields to the types of k8s.io/api, and the server drops those that a CRD lacks. */
  #isNewerThanSnapshot(path: string): boolean {
    const minor = /^k8s\.io\/api@v0\.(\d+)/.exec(this.#requirementOf(path)?.requirement ?? "")?.[1];
    return Number(minor) > Number(NEWEST_KUBERNETES.split(".")[1]);
  }

  #warnOfSnapshot(path: string, kubernetes: KubernetesVersion): void {
    const required = this.#requirementOf(path);
    if (required === undefined) return;
    this.#diagnostics.warn({
      message: `${required.requirement} is not downloaded, so its types are Kubernetes ${kubernetes}'s, without descriptions`,
      location: { file: required.file },
      fix: 'run "go mod download" for the CRDs that controller-gen would write',
    });
  }

  #missing(path: string, name: string): Unresolved {
    const problem = `cannot find the package ${path}, for ${name}`;
    const required = this.#requirementOf(path);
    const replaced = this.#modules.flatMap((modules) => modules.replacementOf(path) ?? [])[0];
    if (replaced !== undefined) {
      return {
        problem,
        fix: `a replace directive puts its module in ${this.display(replaced)}; check that folder`,
      };
    }
    const fix =
      required !== undefined
        ? `run "go mod download" or "go mod vendor" beside ${required.file}, which requires ${required.requirement}`
        : this.#modules.some(({ main }) => main !== undefined)
          ? `run "go get ${path}"`
          : `add a go.mod, which tells your own packages from others: run "go mod init <module>" and "go mod tidy"`;
    if (this.#isNewerThanSnapshot(path))
      return {
        problem: `${problem}, and kgen knows its fields only up to Kubernetes ${NEWEST_KUBERNETES}`,
        fix,
      };
    if (hasBuiltinPackage(path))
      return { problem: `Kubernetes ${NEWEST_KUBERNETES} has no type ${typeIdOf(path, name)}`, fix };
    if (path.split("/")[0]?.includes(".") === true || required !== undefined) return { problem, fix };
    return {
      problem: `the JSON form of ${typeIdOf(path, name)} is not known`,
      fix: "give the field +kubebuilder:validation:Schemaless and +kubebuilder:validation:Type",
    };
  }
}
