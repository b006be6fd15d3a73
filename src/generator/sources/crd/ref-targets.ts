// Gives json-schema-ref-parser kgen's YAML reader and no network, and turns its answers into places.
import { readFileSync } from "node:fs";
import { dirname, isAbsolute, posix, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { $RefParser, type FileInfo, type ParserOptions } from "@apidevtools/json-schema-ref-parser";
import { Diagnostics } from "../../common/diagnostics.js";
import { toPosix, isInside } from "../../common/paths.js";
import { BlockYamlReader } from "../documents/block-yaml.js";
import { textOf } from "../documents/decode.js";
import { MAX_INPUT_BYTES } from "../documents/limits.js";
import { type Document, parseDocuments, type ValuePath } from "../documents/parse.js";
import { statOf } from "../folders.js";

/** A value, and where it is written. */
export interface Place {
  document: Document;
  path: ValuePath;
  value: unknown;
}

export type RefFault = "not local" | "no folder" | "unreadable" | "dangling";

interface OtherFile {
  path: string;
  document: Document | undefined;
  /** Held back until a schema uses the file: the library also follows what only looks like a `$ref`. */
  diagnostics: Diagnostics;
}

/** The CRD's own document. It is not its file, which may hold several. */
const OWN_URL = "kgen://own/document";
/** Keeps the library from taking a key of an outline, such as `$ref` or `$id`, for a keyword. */
const KEY_PREFIX = "_";
/** Two letters at least, since one is a Windows drive. */
const URL_SCHEME = /^[a-z][a-z\d+.-]+:/i;

/** Finds what the `$ref`s of one CRD point at. */
export class RefTargets {
  /** The other files that `find` has led to. */
  readonly files: Set<string> = new Set();
  readonly #own: Document;
  readonly #diagnostics: Diagnostics;
  readonly #parser = new $RefParser();
  readonly #others = new Map<string, OtherFile>();
  readonly #places = new Map<unknown, Place>();

  private constructor(own: Document, diagnostics: Diagnostics) {
    this.#own = own;
    this.#diagnostics = diagnostics;
  }

  static async load(document: Document, diagnostics: Diagnostics): Promise<RefTargets> {
    const targets = new RefTargets(document, diagnostics);
    const outline = targets.#outline({ document, path: [], value: document.value });
    await targets.#parser.resolve(OWN_URL, outline, targets.#options());
    return targets;
  }

  /** A pointer without a file starts at `root`, or else at the top of its document. */
  find(ref: string, from: Document, root: ValuePath): Place | RefFault {
    const [file = "", pointer = ""] = ref.split("#");
    const url = file === "" && from === this.#own ? OWN_URL : urlOf(file, from);
    if (url === undefined) return URL_SCHEME.test(file) ? "not local" : "no folder";
    if (url !== OWN_URL && !this.#use(url)) return "unreadable";
    if (!/^(?:\/|$)/.test(pointer)) return "dangling";
    const starts = url === OWN_URL ? [`/${root.join("/")}`, ""] : [""];
    const { $refs } = this.#parser;
    const found = starts
      .map((start) => `${url}#${inOutline(start + pointer)}`)
      .find((at) => $refs.exists(at, {}));
    return (found !== undefined && this.#places.get($refs.get(found))) || "dangling";
  }

  #use(url: string): boolean {
    const other = this.#others.get(fileURLToPath(url));
    if (other === undefined) return false;
    this.files.add(other.path);
    for (const diagnostic of other.diagnostics.all) this.#diagnostics.add(diagnostic);
    return other.document !== undefined;
  }

  #options(): ParserOptions {
    const parse = ({ url, data }: FileInfo): object => this.#parse(fileURLToPath(url), data as Buffer);
    const read = ({ url }: FileInfo): Buffer => this.#read(fileURLToPath(url));
    return {
      resolve: { http: false, file: { canRead: true, read } },
      parse: { json: false, text: false, binary: false, yaml: { canParse: true, allowEmpty: true, parse } },
    };
  }

  /** Empty for what cannot be read, which is a fault only if a schema needs it. */
  #read(path: string): Buffer {
    const { boundary } = this.#own;
    const stats = statOf(path);
    const allowed = boundary === undefined || isInside(boundary, path);
    try {
      return allowed && stats?.isFile() && stats.size <= MAX_INPUT_BYTES ? readFileSync(path) : Buffer.of();
    } catch {
      return Buffer.of();
    }
  }

  #parse(path: string, bytes: Buffer): object {
    const diagnostics = new Diagnostics();
    const name = nameBeside(this.#own, path);
    const text = textOf(bytes, name, diagnostics);
    const reader = new BlockYamlReader(this.#own.expansion);
    const [document] = text === undefined ? [] : parseDocuments({ name, path, text }, diagnostics, reader);
    this.#others.set(path, { path, document, diagnostics });
    return document === undefined ? {} : this.#outline({ document, path: [], value: document.value });
  }

  /**
   * What the library is shown: the same tree with an object for every value, so that whatever it finds has a
   * place. Of a `$ref` it sees the file, so it stops at each target instead of merging a chain of them.
   */
  #outline(place: Place): object {
    const { document, path, value } = place;
    const outline = Object.create(null) as Record<string, object>;
    this.#places.set(outline, place);
    if (typeof value === "string" && path.at(-1) === "$ref" && !value.startsWith("#")) {
      return Object.assign(outline, { file: { $ref: urlOf(value.split("#")[0] ?? "", document) } });
    }
    if (typeof value !== "object" || value === null) return outline;
    for (const [key, child] of Object.entries(value)) {
      const step = Array.isArray(value) ? Number(key) : key;
      outline[KEY_PREFIX + key] = this.#outline({ document, path: [...path, step], value: child });
    }
    return outline;
  }
}

function inOutline(pointer: string): string {
  // The library would take a backslash for a Windows separator.
  return pointer.replaceAll("/", `/${KEY_PREFIX}`).replaceAll("\\", "%5C");
}

function urlOf(file: string, { path }: Document): string | undefined {
  if (path === undefined || URL_SCHEME.test(file)) return undefined;
  return pathToFileURL(file === "" ? path : resolve(dirname(path), file)).href;
}

/** Another file's name in messages, given in the same terms as the document's own. */
function nameBeside(document: Document, path: string): string {
  const steps = toPosix(relative(dirname(document.path ?? ""), path));
  const { file } = document.locate([]);
  if (isAbsolute(steps)) return steps;
  return file.includes("://") ? file.replace(/[^/]*$/, () => steps) : posix.join(posix.dirname(file), steps);
}
