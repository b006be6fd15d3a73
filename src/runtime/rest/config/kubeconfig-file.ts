import { asYamlFault } from "../../yaml/yaml-fault.js";
import { ConfigError } from "../errors.js";
import { readText } from "../node/builtins.js";
import { parseYaml } from "./yaml.js";

/** A mapping in a kubeconfig or a kuberc. Its getters name the file and the field when a value has the wrong type. */
export class Section {
  readonly file: string;
  readonly #path: string;
  readonly #fields: Readonly<Record<string, unknown>>;

  constructor(file: string, path: string, value: unknown) {
    this.file = file;
    this.#path = path;
    if (value !== undefined && (typeof value !== "object" || Array.isArray(value))) {
      throw new ConfigError(`${file}: ${path || "the file"} must be a mapping`);
    }
    this.#fields = (value ?? {}) as Record<string, unknown>;
  }

  keys(): string[] {
    return Object.keys(this.#fields);
  }

  /** Undefined for null too. */
  raw(key: string): unknown {
    return this.#fields[key] ?? undefined;
  }

  /** Undefined if empty. */
  text(key: string): string | undefined {
    return this.#scalar(key, this.raw(key) ?? "") || undefined;
  }

  texts(key: string): string[] {
    return this.#list(key).map((value, index) => this.#scalar(`${key}[${index}]`, value ?? ""));
  }

  flag(key: string): boolean {
    const text = this.text(key) ?? "false";
    if (!/^(?:true|yes|y|on|false|no|n|off)$/i.test(text)) throw this.error(key, "must be true or false");
    return /^(?:true|yes|y|on)$/i.test(text);
  }

  /** Decodes a `-data` field. */
  base64(key: string): string | undefined {
    const text = this.text(key);
    if (text !== undefined && !/^[\w+/=\s]*$/.test(text)) throw this.error(key, "must be base64");
    return text && Buffer.from(text, "base64").toString();
  }

  section(key: string): Section | undefined {
    const value = this.raw(key);
    return value === undefined ? undefined : new Section(this.file, this.#pathOf(key), value);
  }

  sections(key: string): Section[] {
    return this.#list(key).map(
      (value, index) => new Section(this.file, `${this.#pathOf(key)}[${index}]`, value),
    );
  }

  error(key: string, fault: string): ConfigError {
    return new ConfigError(`${this.file}: ${this.#pathOf(key)} ${fault}`);
  }

  #pathOf(key: string): string {
    return this.#path ? `${this.#path}.${key}` : key;
  }

  #scalar(key: string, value: unknown): string {
    if (typeof value === "string" || typeof value === "number" || typeof value === "boolean")
      return String(value);
    throw this.error(key, "must be a single value");
  }

  #list(key: string): unknown[] {
    const value = this.raw(key) ?? [];
    if (!Array.isArray(value)) throw this.error(key, "must be a list");
    return value;
  }
}

export async function readKubeconfigFile(file: string): Promise<Section> {
  const [first] = await parse(file, "kubeconfig");
  return new Section(file, "", first);
}

/** Every document of the file. `what` names it in errors. */
export async function readConfigFile(file: string, what: string): Promise<Section[]> {
  return (await parse(file, what)).map((document) => new Section(file, "", document));
}

async function parse(file: string, what: string): Promise<unknown[]> {
  const text = readText(file, what);
  try {
    return await parseYaml(text);
  } catch (error) {
    const fault = asYamlFault(error);
    if (fault === undefined) throw error;
    throw new ConfigError(`${file}:${fault.line + 1}: the ${what} is not valid YAML: ${fault.reason}`);
  }
}
