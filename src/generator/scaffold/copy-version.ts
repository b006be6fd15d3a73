// The source of a kind's new version: that of the stored one, with all that it uses from its package.
import { basename, dirname, relative, resolve } from "node:path";
import { ts } from "ts-morph";
import type { Kind } from "../sources/model.js";
import { toPosix } from "../common/paths.js";
import { apiVersionOf } from "../../core/index.js";
import { isPackageMarker } from "../sources/markers/markers.js";
import { sourcesIn } from "../sources/typescript/discover.js";
import { Files } from "../sources/typescript/files.js";
import { packageCommentsOf } from "../sources/typescript/packages.js";
import { type Import, importsOf, printImports } from "./imports.js";
import type { ApiContent } from "./templates/api.js";

export interface CopyRequest {
  stored: Kind & { folder: string };
  version: string;
  /** The new version's package, which may have other kinds already. */
  folder: string;
}

/** What is true of the old version, or of its package, and must not be said of the copy. */
const NOT_COPIED =
  /^\+(?:groupName|versionName|kgen:defaultstorageversion|kubebuilder:(?:storage|deprecated|unserved)version)\b/;
const KIND_MARKER = /^\W*\+(?:genclient|kubebuilder:(?:object:root|resource|subresource))\b/m;
const STORAGE_MARKER = /^\W*\+kubebuilder:storageversion\b/m;
const MARKER_LINE = /^([ \t]*(?:\/\/+|\/\*+|\*)[ \t]*)(\+.*?)([ \t]*\*\/)?[ \t]*\n/gm;

type Edit = readonly [start: number, end: number, text: string];

export function copyVersion(request: CopyRequest): Omit<ApiContent, "sample"> {
  return new VersionCopy(request).content();
}

/** The copy is one file, so each name that it declares or imports gets a place in one scope. */
class VersionCopy {
  readonly #request: CopyRequest;
  readonly #files: Files;
  readonly #sources: ts.SourceFile[];
  readonly #declarations: Map<string, ts.Statement>;
  readonly #taken: Set<string>;
  /** In the order they were reached. It grows while it is being printed. */
  readonly #copied = new Set<ts.Statement>();
  readonly #renamed = new Map<string, string>();
  readonly #imports: Import[] = [];

  constructor(request: CopyRequest) {
    const files = new Files(request.folder);
    const parse = (folder: string): ts.SourceFile[] =>
      sourcesIn(folder).map((path) => files.parse(path).syntax);
    this.#request = request;
    this.#files = files;
    this.#sources = parse(request.stored.folder);
    this.#declarations = declarationsIn(this.#sources);
    this.#taken = new Set(declarationsIn(parse(request.folder)).keys());
  }

  content(): Omit<ApiContent, "sample"> {
    const { stored } = this.#request;
    this.#useDeclaration(stored.kind);
    const texts: string[] = [];
    for (const statement of this.#copied) texts.push(this.#print(statement));
    const [kind = "", ...others] = texts;
    const storage = `// +kgen:defaultstorageversion=${stored.version}\n`;
    const isMarkedStored = STORAGE_MARKER.test(commentsAbove(this.#declarations.get(stored.kind)));
    const marked = isMarkedStored ? kind : addMarker(kind, storage);
    const packageMarkers = this.#sources
      .flatMap((source) => packageCommentsOf(source).filter(isPackageMarker))
      .map(({ text }) => text.trim())
      .filter((text) => !NOT_COPIED.test(text));
    const blocks = [printImports(this.#imports), marked, ...others].filter((block) => block !== "");
    return { packageMarkers, types: `${blocks.join("\n\n")}\n` };
  }

  #print(statement: ts.Statement): string {
    const { text } = statement.getSourceFile();
    const trailing = ts.getTrailingCommentRanges(text, statement.end)?.at(-1)?.end ?? statement.end;
    const start =
      statement.pos === 0
        ? 0
        : (ts.getTrailingCommentRanges(text, statement.pos)?.at(-1)?.end ?? statement.pos);
    const edits = this.#editsIn(statement, importsOf(statement.getSourceFile()));
    let [printed, position] = ["", start];
    for (const [from, to, replacement] of edits) {
      printed += text.slice(position, from) + replacement;
      position = to;
    }
    return withoutOldMarkers(`${printed}${text.slice(position, trailing)}`.replaceAll("\r\n", "\n")).trim();
  }

  /** In the order of the text. */
  #editsIn(node: ts.Node, imports: ReadonlyMap<string, Import>): Edit[] {
    const replacement = this.#replacementOf(node, imports);
    if (replacement !== undefined) return [[node.getStart(), node.end, replacement]];
    const edits: Edit[] = [];
    node.forEachChild((child) => void edits.push(...this.#editsIn(child, imports)));
    return edits;
  }

  #replacementOf(node: ts.Node, imports: ReadonlyMap<string, Import>): string | undefined {
    const { stored, version } = this.#request;
    if (ts.isStringLiteral(node) && node.text === apiVersionOf(stored) && isOwnApiVersion(node, stored)) {
      return JSON.stringify(apiVersionOf({ ...stored, version }));
    }
    if (ts.isStringLiteral(node) && ts.isImportTypeNode(node.parent.parent)) {
      return JSON.stringify(this.#moved(node.text));
    }
    const [owner, member] = ts.isQualifiedName(node)
      ? [node.left, node.right]
      : ts.isPropertyAccessExpression(node)
        ? [node.expression, node.name]
        : [];
    const namespace = owner !== undefined && ts.isIdentifier(owner) ? imports.get(owner.text) : undefined;
    if (member !== undefined && namespace?.name === "*" && this.#isSibling(namespace, member.text, node)) {
      return this.#useDeclaration(member.text);
    }
    if (!ts.isIdentifier(node) || !isTopLevelName(node)) return undefined;
    const imported = imports.get(node.text);
    if (imported === undefined) {
      const isOwn = this.#declarations.get(node.text)?.getSourceFile() === node.getSourceFile();
      return isOwn ? this.#useDeclaration(node.text) : undefined;
    }
    return this.#isSibling(imported, imported.name, node)
      ? this.#useDeclaration(imported.name)
      : this.#useImport({ ...imported, from: this.#moved(imported.from) });
  }

  #isSibling({ from }: Import, name: string, importer: ts.Node): boolean {
    const path = this.#files.resolveImport(from, importer)?.path;
    return (
      path !== undefined && dirname(path) === this.#request.stored.folder && this.#declarations.has(name)
    );
  }

  /** Returns what the copy calls it. */
  #useDeclaration(name: string): string {
    const { kind } = this.#request.stored;
    const statement = this.#declarations.get(name);
    if (statement === undefined) return name;
    // Copying another kind would give it a new version too.
    if (name !== kind && KIND_MARKER.test(commentsAbove(statement))) {
      const file = basename(this.#files.pathOf(statement)).replace(/ts$/, "js");
      return this.#useImport({ local: name, name, from: this.#moved(`./${file}`), typeOnly: true });
    }
    const local = this.#renamed.get(name) ?? this.#claim(this.#taken.has(name) ? kind + name : name);
    this.#renamed.set(name, local);
    this.#copied.add(statement);
    return local;
  }

  #useImport(wanted: Import): string {
    const known = this.#imports.find(({ name, from }) => name === wanted.name && from === wanted.from);
    if (known !== undefined) {
      known.typeOnly &&= wanted.typeOnly;
      return known.local;
    }
    const local = this.#claim(wanted.local);
    this.#imports.push({ ...wanted, local });
    return local;
  }

  #claim(wanted: string): string {
    let name = wanted;
    for (let count = 2; this.#taken.has(name); count++) name = `${wanted}${count}`;
    this.#taken.add(name);
    return name;
  }

  /** A specifier that means in the new folder what this one means in the old. */
  #moved(specifier: string): string {
    if (!specifier.startsWith(".")) return specifier;
    const { stored, folder } = this.#request;
    return toPosix(relative(folder, resolve(stored.folder, specifier))).replace(/^(?!\.\.\/)/, "./");
  }
}

function declarationsIn(sources: readonly ts.SourceFile[]): Map<string, ts.Statement> {
  const statements = sources.flatMap((source) => [...source.statements]);
  return new Map(statements.flatMap((statement) => namesOf(statement).map((name) => [name, statement])));
}

function commentsAbove(statement: ts.Statement | undefined): string {
  return statement?.getFullText().slice(0, statement.getLeadingTriviaWidth()) ?? "";
}

function namesOf(statement: ts.Statement): string[] {
  if (ts.isVariableStatement(statement)) {
    return statement.declarationList.declarations.map(({ name }) => name.getText());
  }
  const { name } = statement as { name?: ts.Node };
  return name === undefined ? [] : [name.getText()];
}

/** False for the name of a field or a member, which no declaration or import binds. */
function isTopLevelName(node: ts.Identifier): boolean {
  const { parent } = node;
  if (ts.isQualifiedName(parent)) return parent.left === node;
  if (ts.isImportTypeNode(parent)) return false;
  const isNamed = (parent as { name?: ts.Node }).name === node;
  return !isNamed || ts.isSourceFile(parent.parent) || ts.isVariableDeclaration(parent);
}

/** A field deeper down that happens to be named `apiVersion` holds data, which the copy keeps. */
function isOwnApiVersion(literal: ts.Node, { kind }: Kind): boolean {
  const field = ts.findAncestor(literal, ts.isPropertySignature);
  const statement = ts.findAncestor(literal, ({ parent }) => ts.isSourceFile(parent)) as ts.Statement;
  const isNested = field !== undefined && ts.findAncestor(field.parent, ts.isPropertySignature) !== undefined;
  return field?.name.getText() === "apiVersion" && !isNested && namesOf(statement).includes(kind);
}

function withoutOldMarkers(text: string): string {
  return text.replaceAll(MARKER_LINE, (line, opening: string, marker: string, closing = "") => {
    if (!NOT_COPIED.test(marker)) return line;
    const opens = opening.includes("/*");
    if (opens === (closing !== "")) return "";
    return `${opens ? opening.trimEnd() : closing}\n`;
  });
}

/** In the comment that makes the type a kind, since markers count only in the two comments above it. */
function addMarker(text: string, line: string): string {
  const marker = KIND_MARKER.exec(text);
  const plus = marker === null ? 0 : text.indexOf("+", marker.index);
  const lineStart = text.lastIndexOf("\n", plus) + 1;
  const isLineComment = text.slice(lineStart, plus).includes("//");
  const at = isLineComment ? lineStart : Math.max(text.lastIndexOf("/*", plus), 0);
  return text.slice(0, at) + line + text.slice(at);
}
