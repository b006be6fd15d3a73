// Import path → folder, as the go command resolves it but without running it.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, relative } from "node:path";
import semver from "semver";
import { toPosix } from "../../common/paths.js";
import { readTextFile } from "../../common/text-file.js";
import { goFileNames } from "./files.js";
import { type ModuleFile, nearest, readModuleFile, type Replacement } from "./go-mod.js";
import type { Environment } from "../../../runtime/index.js";

export interface Located {
  folder: string;
  /** `local` and `vendor` are the same on every machine that has the repository. */
  origin: "local" | "vendor" | "cache";
}

/** The module that a package belongs to, with its workspace and its dependencies. */
export class Modules {
  /** Undefined for a package that has no go.mod above it. */
  readonly main: ModuleFile | undefined;
  /** The go.mod and go.work files that were read. */
  readonly files: string[];
  readonly #locals: ModuleFile[];
  readonly #replaces: Replacement[];
  readonly #versions = new Map<string, string>();
  readonly #vendors: string[];
  readonly #cache: string;
  #readIndirect = false;

  constructor(folder: string, environment: Environment) {
    const file = nearest(folder, "go.mod");
    this.main = file === undefined ? undefined : readModuleFile(file);
    const work = this.main && workspaceOf(this.main, environment);
    const used = (work?.uses ?? []).flatMap((use) => moduleIn(use) ?? []);
    this.#locals = used.length > 0 ? used : this.main === undefined ? [] : [this.main];
    this.#replaces = [work, this.main, ...this.#locals].flatMap((module) => module?.replaces ?? []);
    this.files = [work, ...this.#locals].flatMap((module) => module?.file ?? []);
    for (const module of this.#locals) this.#require(module);
    const roots = [work, this.main].flatMap((module) =>
      module === undefined ? [] : join(module.folder, "vendor"),
    );
    this.#vendors = roots.length > 0 ? roots : [nearest(folder, "vendor") ?? join(folder, "vendor")];
    this.#cache = moduleCache(environment);
  }

  importPathOf(folder: string): string | undefined {
    if (this.main === undefined) return undefined;
    const inside = toPosix(relative(this.main.folder, folder));
    return inside.startsWith("vendor/")
      ? inside.slice("vendor/".length)
      : [this.main.path, inside].filter(Boolean).join("/");
  }

  locate(path: string): Located | undefined {
    const found = this.#candidates(path).find(({ folder }) => goFileNames(folder).length > 0);
    if (found !== undefined || this.#readIndirect || this.requirementOf(path) !== undefined) return found;
    this.#requireIndirect();
    return this.locate(path);
  }

  /** The module that should hold a package, as `path@version`. */
  requirementOf(path: string): string | undefined {
    const module = prefixesOf(path).find((prefix) => this.#versions.has(prefix));
    return module && `${module}@${this.#versions.get(module)}`;
  }

  /** The folder that a `replace` puts in place of the package's module. */
  replacementOf(path: string): string | undefined {
    const by = prefixesOf(path).flatMap((prefix) => this.#replacement(prefix) ?? [])[0];
    return by !== undefined && "folder" in by ? by.folder : undefined;
  }

  /** The longest module path wins, which is what tells `m/v2` and a nested `m/api` from `m`. */
  #candidates(path: string): Located[] {
    const vendored = this.#vendors.map((vendor): Located => ({
      folder: join(vendor, path),
      origin: "vendor",
    }));
    const found = prefixesOf(path).flatMap((module): Located[] => {
      const root = this.#rootOf(module);
      if (root === undefined) return [];
      const inside = { ...root, folder: join(root.folder, path.slice(module.length)) };
      return root.origin === "cache" ? [...vendored, inside] : [inside];
    });
    return [...found, ...vendored];
  }

  #rootOf(module: string): Located | undefined {
    const local = this.#locals.find(({ path }) => path === module);
    const by = local ?? this.#replacement(module) ?? { path: module, version: this.#versions.get(module) };
    if ("folder" in by) return { folder: by.folder, origin: "local" };
    if (by.version === undefined) return undefined;
    // The cache spells capitals with "!", for file systems that ignore case.
    const name = `${by.path}@${by.version}`.replace(/[A-Z]/g, (capital) => `!${capital.toLowerCase()}`);
    return { folder: join(this.#cache, name), origin: "cache" };
  }

  #replacement(module: string): Replacement["by"] | undefined {
    const all = this.#replaces.filter(({ path }) => path === module);
    const exact = all.find(({ version }) => version !== undefined && version === this.#versions.get(module));
    return (exact ?? all.find(({ version }) => version === undefined))?.by;
  }

  #require({ requires }: ModuleFile): void {
    for (const [path, version] of requires) {
      const known = this.#versions.get(path);
      if (known === undefined || isNewer(version, known)) this.#versions.set(path, version);
    }
  }

  /** Before Go 1.17 a go.mod did not list what its dependencies need. */
  #requireIndirect(): void {
    this.#readIndirect = true;
    const direct = new Map(this.#versions);
    for (const path of this.#versions.keys()) {
      const root = this.#rootOf(path);
      const module = root && moduleIn(root.folder);
      if (module !== undefined) this.#require(module);
      for (const [name, version] of direct) this.#versions.set(name, version);
    }
  }
}

/** `a/b/c`, `a/b`, `a`. */
function prefixesOf(path: string): string[] {
  return path.split("/").map((_, index, parts) => parts.slice(0, parts.length - index).join("/"));
}

function moduleIn(folder: string): ModuleFile | undefined {
  return existsSync(join(folder, "go.mod")) ? readModuleFile(join(folder, "go.mod")) : undefined;
}

function workspaceOf(main: ModuleFile, { GOWORK }: Environment): ModuleFile | undefined {
  const file = GOWORK === "off" ? undefined : GOWORK || nearest(main.folder, "go.work");
  const work = file !== undefined && existsSync(file) ? readModuleFile(file) : undefined;
  // On Windows, GOWORK may spell the same folder in another case.
  return work?.uses.some((use) => relative(use, main.folder) === "") === true ? work : undefined;
}

function moduleCache(environment: Environment): string {
  const setting = (name: string): string | undefined => environment[name] || savedSetting(name, environment);
  return (
    setting("GOMODCACHE") ??
    join(setting("GOPATH")?.split(delimiter)[0] ?? join(homedir(), "go"), "pkg", "mod")
  );
}

/** What `go env -w` wrote. */
function savedSetting(name: string, { GOENV, APPDATA, XDG_CONFIG_HOME }: Environment): string | undefined {
  const byPlatform: Environment = {
    win32: APPDATA,
    darwin: join(homedir(), "Library", "Application Support"),
  };
  const file =
    GOENV ||
    join(byPlatform[process.platform] ?? (XDG_CONFIG_HOME || join(homedir(), ".config")), "go", "env");
  return existsSync(file) ? new RegExp(`^${name}=(.+)$`, "m").exec(readTextFile(file))?.[1] : undefined;
}

/** Pseudo-versions are pre-releases. What is no version, such as a branch's name, is the oldest. */
function isNewer(version: string, than: string): boolean {
  return semver.valid(version) !== null && (semver.valid(than) === null || semver.gt(version, than));
}
