import { existsSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import type { ts } from "ts-morph";
import { formatLocation } from "../../common/diagnostics.js";
import { displayPath } from "../../common/paths.js";
import { builtinType, type KubernetesVersion } from "../../../schema/index.js";
import {
  type CommentLine,
  type Found,
  type PackageDeclaration,
  type TypeDeclaration,
  type TypeExpression,
  typeIdOf,
} from "../markers/declarations.js";
import { isPackageMarker } from "../markers/markers.js";
import { readTextFile } from "../../common/text-file.js";
import { commentsOf, locationOf } from "./comments.js";
import { isPackage, sourcesIn } from "./discover.js";
import type { Files } from "./files.js";
import { isTypeStatement, Names, type TypeStatement } from "./names.js";
import { strayCommentsOf } from "./unread.js";
import { refuse } from "./refusals.js";
import { Structure } from "./structure.js";
import { parametersOf, Translator } from "./translator.js";

/** A folder with markers is one package, as in Go. Any other file that is imported is a package of its own. */
export class Packages {
  readonly #files: Files;
  readonly #cwd: string;
  readonly #kubernetes: KubernetesVersion;
  readonly #translator: Translator;
  readonly #byFile = new Map<string, PackageDeclaration>();
  readonly #byPath = new Map<string, PackageDeclaration>();

  constructor(files: Files, cwd: string, kubernetes: KubernetesVersion) {
    this.#kubernetes = kubernetes;
    this.#files = files;
    this.#cwd = cwd;
    this.#translator = new Translator(new Names(files), new Structure(this.find), (statement) => ({
      kind: "named",
      package: this.containing(files.pathOf(statement)).path,
      name: nameOf(statement),
    }));
  }

  readonly find = (packagePath: string, name: string): Found => {
    const owner = this.#byPath.get(packagePath);
    const declaration = owner?.types.get(name);
    if (owner !== undefined && declaration !== undefined) return { package: owner, declaration };
    const finished = builtinType(typeIdOf(packagePath, name), this.#kubernetes);
    if (finished !== undefined) return { finished };
    return { problem: `there is no type ${name} in ${packagePath}`, fix: "correct the name" };
  };

  containing(file: string): PackageDeclaration {
    const known = this.#byFile.get(file);
    if (known !== undefined) return known;
    const folder = dirname(file);
    const siblings = sourcesIn(folder);
    const whole = siblings.includes(file) && isPackage(folder);
    const paths = whole ? siblings : [file];
    const declaration = this.#declare(whole ? folder : file.replace(/(?:\.d)?\.\w+$/, ""), paths);
    for (const path of paths) this.#byFile.set(path, declaration);
    this.#byPath.set(declaration.path, declaration);
    return declaration;
  }

  #declare(place: string, paths: readonly string[]): PackageDeclaration {
    const sources = paths.map((path) => this.#files.parse(path).syntax);
    const statements = sources.flatMap((source) => source.statements.filter(isTypeStatement));
    const types = new Map<string, TypeDeclaration>();
    for (const statement of statements) {
      const namesake = statements.find((other) => other !== statement && nameOf(other) === nameOf(statement));
      types.set(nameOf(statement), this.#declareType(statement, namesake, types.get(nameOf(statement))));
    }
    let path = importPathOf(place, this.#cwd);
    while (this.#byPath.has(path)) path += "_";
    return {
      language: "typescript",
      own: !place.split(sep).includes("node_modules"),
      path,
      name: basename(place),
      folder: basename(place),
      parentFolder: basename(dirname(place)),
      location: { file: displayPath(this.#cwd, place) },
      comments: sources.flatMap(packageCommentsOf),
      strays: () => sources.flatMap(strayCommentsOf),
      types,
    };
  }

  #declareType(
    statement: TypeStatement,
    namesake: TypeStatement | undefined,
    earlier: TypeDeclaration | undefined,
  ): TypeDeclaration {
    const { location, doc, detached } = commentsOf(statement);
    const translate = (): TypeExpression => {
      if (namesake === undefined) return this.#translator.declared(statement);
      const what = `declared twice in its package, also at ${formatLocation(locationOf(namesake))}`;
      return refuse(statement, what, "rename one of them, or merge them");
    };
    let type: TypeExpression | undefined;
    return {
      name: nameOf(statement),
      location,
      // The markers of both namesakes, so that a kind that is declared twice is reported rather than lost.
      doc: [...(earlier?.doc ?? []), ...doc.filter((line) => !isPackageMarker(line))],
      detached,
      parameters: parametersOf(statement).map(({ name }) => name.text),
      get type() {
        if (type === undefined) {
          // What a type sees if it is computed from itself.
          type = refuse(statement, "computed from itself", "write the recursive part out as an interface");
          type = translate();
        }
        return type;
      },
    };
  }
}

function nameOf(statement: TypeStatement): string {
  return statement.name?.text ?? "Default";
}

export function packageCommentsOf(source: ts.SourceFile): CommentLine[] {
  return [...source.statements, source.endOfFileToken].flatMap((node) => {
    const { earlier, detached, doc } = commentsOf(node);
    return [...earlier, ...(isTypeStatement(node) ? doc.filter(isPackageMarker) : [...detached, ...doc])];
  });
}

/** From the nearest package.json, so that it is the same on every machine. */
function importPathOf(place: string, cwd: string): string {
  let root = dirname(place);
  while (!existsSync(join(root, "package.json")) && dirname(root) !== root) root = dirname(root);
  const name = packageNameIn(root);
  const steps = relative(name === undefined ? cwd : root, place).split(sep);
  return [name ?? "local", ...steps].join("/");
}

function packageNameIn(folder: string): string | undefined {
  try {
    const { name } = JSON.parse(readTextFile(join(folder, "package.json"))) as { name?: unknown };
    return typeof name === "string" ? name : undefined;
  } catch {
    return undefined;
  }
}
