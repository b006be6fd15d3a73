// One folder of Go files → a package in the declaration form.
import { basename, dirname } from "node:path";
import { formatLocation, type Problem } from "../../common/diagnostics.js";
import type {
  CommentLine,
  Commented,
  PackageDeclaration,
  TypeDeclaration,
  TypeExpression,
} from "../markers/declarations.js";
import { Comments } from "./comments.js";
import { goFiles, lacksPackageClause } from "./files.js";
import { type Import, importedAs, importsOf } from "./imports.js";
import type { Parse } from "./parser.js";
import { type Chunk, scan } from "./scan.js";
import { declarationsOf, syntaxErrorIn } from "./types.js";
import { type Value, valuesOf } from "./values.js";

/** What a package needs from the world around it. */
export interface Surroundings {
  parse: Parse;
  display(path: string): string;
  read(path: string): string | undefined;
  load(importPath: string): GoPackage | undefined;
  declares(importPath: string, name: string): boolean;
}

interface SourceFile {
  name: string;
  text: string;
  chunks: Chunk[];
  comments: Comments;
  imports: Import[];
}

/** Most generated code, which is most of the bytes, has none of these. */
const RELEVANT =
  /^\s*(?:type|const)[\s(]|Marshal(?:JSON|Text)\s*\(|GroupVersion\s*\{|GroupName\s*=|\/\/\s*\+[a-z]/m;
const MARSHALER =
  /^func\s*\(\s*(?:[\p{L}\w]+\s+|[\p{L}\w]*\s*(?=\*))?\*?\s*([\p{L}\w]+)(?:\[[^\]]*\])?\s*\)\s*Marshal(JSON|Text)\s*\(\s*\)/u;
const TYPE_NAME = /^type\s+([\p{L}\w]+)/u;

export class GoPackage {
  readonly declaration: PackageDeclaration;
  /** Files and type declarations that Go would not compile. */
  readonly faults: Problem[] = [];
  readonly #around: Surroundings;
  readonly #files: SourceFile[] = [];
  readonly #types = new Map<string, TypeDeclaration>();
  readonly #comments: CommentLine[] = [];
  readonly #strays: CommentLine[] = [];
  readonly #values = new Map<Chunk, Value[]>();
  readonly #evaluating = new Set<string>();

  constructor(folder: string, path: string, own: boolean, around: Surroundings) {
    this.#around = around;
    let name: string | undefined;
    for (const file of goFiles(folder, (file) => around.read(file))) {
      if (lacksPackageClause(file.text)) {
        this.faults.push({
          message: "this Go file has no package clause",
          location: { file: around.display(file.path) },
          fix: "restore its content, or delete it",
        });
      }
      const clause = /^\s*package\s+([\p{L}\w]+)\s*(?:$|;|\/[/*])/mu.exec(
        file.text.replace(/^\/\*[^]*?\*\//gm, ""),
      )?.[1];
      // A generator script often lies among the files that it writes.
      if (clause === "main") continue;
      name ??= clause;
      if (RELEVANT.test(file.text)) this.#files.push(this.#scan(around.display(file.path), file.text));
    }
    this.declaration = {
      language: "go",
      path,
      name: name ?? basename(folder),
      folder: basename(folder),
      parentFolder: basename(dirname(folder)),
      location: { file: around.display(folder) },
      own,
      comments: this.#comments,
      strays: () => this.#strays,
      types: this.#types,
      registered: () => this.#registered(),
      constant: (constant) => this.constant(constant),
    };
  }

  /** Apart from the constructor, because a package may be asked for again while its imports are read. */
  read(): void {
    for (const file of this.#files) this.#readFile(file);
    for (const { text, chunks } of this.#files) {
      for (const { start, end } of chunks.filter(({ keyword }) => keyword === "func")) {
        const [, receiver = "", format] = MARSHALER.exec(text.slice(start, end)) ?? [];
        const type = this.#types.get(receiver);
        if (type !== undefined && type.marshals !== "json")
          type.marshals = format === "JSON" ? "json" : "text";
      }
    }
  }

  constant(name: string): string | undefined {
    if (this.#evaluating.has(name)) return undefined;
    this.#evaluating.add(name);
    const text = this.#valuesMentioning(name)
      .find((value) => value.name === name)
      ?.text();
    this.#evaluating.delete(name);
    return text;
  }

  #scan(name: string, text: string): SourceFile {
    const { chunks, groups, trailing } = scan(text);
    for (const { text: comment, line } of trailing)
      this.#strays.push({ text: comment.slice(2), location: { file: name, line } });
    const imports = chunks
      .filter(({ keyword }) => keyword === "import")
      .flatMap(({ start, end }) => this.#around.parse(text.slice(start, end), importsOf));
    return { name, text, chunks, imports, comments: new Comments(groups, name) };
  }

  #readFile(file: SourceFile): void {
    let from = 0;
    for (const chunk of file.chunks) {
      const { earlier, ...commented } = file.comments.before(from, chunk.start, chunk.line);
      from = chunk.end;
      this.#comments.push(...earlier);
      if (chunk.keyword === "type") this.#readTypes(file, chunk, commented);
      if (chunk.keyword === "type" && TYPE_NAME.test(file.text.slice(chunk.start, chunk.end))) continue;
      this.#comments.push(...commented.detached);
      // client-gen reads every comment in doc.go.
      if (chunk.keyword === "package" || basename(file.name) === "doc.go")
        this.#comments.push(...commented.doc);
    }
    const { earlier, detached } = file.comments.before(from, Infinity, -1);
    this.#comments.push(...earlier, ...detached);
  }

  #readTypes(file: SourceFile, chunk: Chunk, commented: Commented): void {
    const text = file.text.slice(chunk.start, chunk.end);
    const resolve = (qualifier: string | undefined, name: string): TypeExpression =>
      this.#resolve(file, qualifier, name);
    const declarations = this.#around.parse(text, (root): TypeDeclaration[] => {
      const fault = syntaxErrorIn(root);
      if (fault === undefined)
        return declarationsOf(root, commented, { chunk, comments: file.comments, resolve });
      const { row, column } = fault.startPosition;
      const location = { file: file.name, line: chunk.line + row, column: column + 1 };
      const name = TYPE_NAME.exec(text)?.[1];
      this.faults.push({ message: `syntax error in the declaration of ${name ?? "a type"}`, location });
      const type = {
        kind: "unsupported",
        what: "not valid Go",
        fix: "correct its syntax",
        location,
      } as const;
      return name === undefined ? [] : [{ ...commented, name, type }];
    });
    for (const declaration of declarations) {
      declaration.constants = () => this.#constantsOf(declaration.name);
      const { name, location } = declaration;
      const first = this.#types.get(name);
      if (first === undefined) this.#types.set(name, declaration);
      else if (name !== "_") {
        const message = `${name} is also declared at ${formatLocation(first.location)}`;
        this.faults.push({ message, location, fix: "remove or rename one of them" });
      }
    }
  }

  #resolve(file: SourceFile, qualifier: string | undefined, name: string): TypeExpression {
    const path = qualifier === undefined ? this.#ownerOf(name, file) : this.#importedAs(qualifier, file);
    if (path !== undefined) return { kind: "named", package: path, name };
    const missing = file.imports.filter(
      (i) => i.alias === undefined && /^[^/]*\./.test(i.path) && !this.#around.load(i.path),
    );
    return {
      kind: "unresolved",
      problem: `${qualifier}.${name} is in no package that ${basename(file.name)} imports`,
      fix:
        missing.length === 0
          ? `import ${qualifier}`
          : `run "go mod download", for ${missing.map((i) => i.path).join(", ")}`,
    };
  }

  /** Go forbids a name that is both a package's own and dot-imported, so the imports can be asked first. */
  #ownerOf(name: string, { imports }: SourceFile): string {
    const dotted = imports.find(({ alias, path }) => alias === "." && this.#around.declares(path, name));
    return dotted?.path ?? this.declaration.path;
  }

  #importedAs(qualifier: string, { imports }: SourceFile): string | undefined {
    return importedAs(qualifier, imports, (path) => this.#around.load(path)?.declaration.name);
  }

  #valuesMentioning(word: string): Value[] {
    return this.#files.flatMap((file) =>
      file.chunks.flatMap((chunk) => {
        const text =
          chunk.keyword === "const" || chunk.keyword === "var" ? file.text.slice(chunk.start, chunk.end) : "";
        if (!text.includes(word)) return [];
        const lookUp = (qualifier: string | undefined, name: string): string | undefined =>
          qualifier === undefined
            ? this.constant(name)
            : this.#around.load(this.#importedAs(qualifier, file) ?? "")?.constant(name);
        const values = this.#values.get(chunk) ?? this.#around.parse(text, (root) => valuesOf(root, lookUp));
        this.#values.set(chunk, values);
        return values;
      }),
    );
  }

  #constantsOf(type: string): string[] {
    return this.#valuesMentioning(type).flatMap((value) =>
      value.constant && value.type === type ? (value.text() ?? []) : [],
    );
  }

  #registered(): { group: string | undefined; version: string | undefined } {
    const all = this.#valuesMentioning("GroupVersion").filter(
      ({ groupVersion }) => groupVersion !== undefined,
    );
    const usual = all.find(({ name }) => name === "SchemeGroupVersion" || name === "GroupVersion");
    const { group, version } = (usual ?? (all.length === 1 ? all[0] : undefined))?.groupVersion ?? {};
    return { group: group === undefined ? this.constant("GroupName") : group(), version: version?.() };
  }
}
