import { type Declaration, type Export, FILES } from "../model/declarations.js";
import type { TypeId } from "../sources/model.js";
import type { Module, Plan } from "../model/plan.js";
import type { Variant } from "../model/presence.js";
import { referenceLink } from "../model/reference-link.js";
import type { Field, ObjectBody, TypeShape } from "../model/shape.js";
import { declarationOf, type StoredForms } from "../model/stored-forms.js";
import type { Narrowing, ObjectNarrowing } from "../model/tagged-union.js";
import type { Comments } from "./jsdoc.js";
import { literalType, propertyKey, stringLiteral, unionBody } from "./literals.js";
import type { EmitOptions } from "./options.js";
import { exportPrefix, SourceFile } from "./source-file.js";

/** What every file of one run shares. */
export interface EmitContext {
  plan: Plan;
  options: EmitOptions;
  storedForms: StoredForms;
  comments: Comments;
}

/** As one writes a value, or as the server returns it. */
export type Form = "written" | "stored";

/** The members that TypeScript gives every object. */
const INHERITED = new Set(
  "constructor toString toLocaleString valueOf hasOwnProperty isPrototypeOf propertyIsEnumerable".split(" "),
);

/** With one field in common, a value of type ObjectMeta fits, while a literal that sets labels is still refused. */
const BARE_METADATA =
  "  /** @deprecated Never set. The CRD declares no field of this metadata, so the server keeps none. */\n" +
  "  selfLink?: string | undefined;\n";

/** Prints shapes into one file of a module. */
export class TypePrinter {
  readonly file: SourceFile;
  readonly module: Module;
  readonly comments: Comments;
  readonly #context: EmitContext;

  constructor(context: EmitContext, module: Module, file: string) {
    this.file = new SourceFile(context.options, module.folder, file);
    this.module = module;
    this.comments = context.comments;
    this.#context = context;
  }

  /** The declaration without its comment. `metadata` replaces the type of a kind's own metadata. */
  declaration(declared: Declaration, form: Form, metadata?: string): string {
    const { shape, local } = declared;
    const start = exportPrefix(declared);
    if (shape.form !== "object")
      return `${start}type ${local} =${unionBody(this.#spelledOut(shape, form))};\n`;
    if (shape.cases !== undefined) {
      const members = shape.cases.map(
        (member) => `\n  | ${this.#case(shape, member, form, metadata).replaceAll("\n", "\n    ")}`,
      );
      return `${start}type ${local} =${members.join("")};\n`;
    }
    const lines = shape.fields.map(
      (field) => this.comments.ofField(field.documentation) + this.#field(field, form, metadata),
    );
    const body = `{\n${lines.join("")}${this.#indexSignature(shape, form)}}`;
    if (shape.variants.length === 0) return `${start}interface ${local} ${body}\n`;
    const variants = shape.variants.map((variant) => `\n  | ${this.#variant(shape, variant, form)}`);
    return `${start}type ${local} = ${body} & (${variants.join("")}\n);\n`;
  }

  /** The stored twin of a declaration. It restates only what differs, and inherits the documentation. */
  storedTwin(written: Declaration, twin: Export, metadata?: string): string {
    const { shape } = written;
    if (
      shape.form !== "object" ||
      shape.variants.length > 0 ||
      shape.cases ||
      (shape.rest && this.#differs(shape.rest))
    ) {
      return this.declaration({ ...written, ...twin }, "stored", metadata);
    }
    const changed = shape.fields.filter(
      (field) =>
        field.presence === "defaulted" ||
        this.#differs(field.shape) ||
        (metadata && field.name === "metadata"),
    );
    const lines = changed.map((field) => this.#field(field, "stored", metadata));
    return `${exportPrefix(twin)}interface ${twin.local} extends ${this.file.use(this.module, written)} {\n${lines.join("")}}\n`;
  }

  /** The tag that links a built-in type to Kubernetes' reference. Empty for any other. */
  link({ builtin }: Declaration): string {
    return builtin === undefined ? "" : `@see ${referenceLink(builtin, this.#context.options.kubernetes)}`;
  }

  type(shape: TypeShape, form: Form): string {
    return this.#members(shape, form).join(" | ");
  }

  /** A named type, or a kind that stands inside another object or in a subresource's body. */
  reference(id: TypeId, form: Form): string {
    const module = this.#context.plan.moduleOf(id, this.module);
    const named = module.named.get(id);
    if (named !== undefined) return this.#name(module, named, form);
    const kind = module.kinds.find((planned) => planned.kind.typeId === id);
    if (kind === undefined) throw new Error(`the model refers to ${id}, which it does not define`);
    return `${this.file.runtime("Embedded")}<${this.file.use(module, kind, "type", FILES.index)}>`;
  }

  /** Whether `{}` is a value of the type that `reference` prints. */
  needsNothing(id: TypeId): boolean {
    const module = this.#context.plan.moduleOf(id, this.module);
    const { shape } = module.named.get(id) ?? module.kinds.find(({ kind }) => kind.typeId === id) ?? {};
    const isHeader = ({ shape: { form } }: Field): boolean => form === "constant" || form === "metadata";
    return (
      shape?.form === "object" &&
      shape.fields.every((field) => field.presence !== "required" || isHeader(field))
    );
  }

  #name(module: Module, declaration: Declaration, form: Form): string {
    const twin = form === "stored" ? this.#context.storedForms.get(declaration) : undefined;
    return this.file.use(module, twin ?? declaration, "type", FILES.index);
  }

  #differs(shape: TypeShape): boolean {
    if (shape.form === "array" || shape.form === "map") return this.#differs(shape.element.shape);
    if (shape.form === "union") return this.#differs(shape.main);
    const { plan, storedForms } = this.#context;
    const declaration = declarationOf(plan, this.module, shape);
    return declaration !== undefined && storedForms.has(declaration);
  }

  /** The members of the union that the shape is; usually one. */
  #members(shape: TypeShape, form: Form): readonly string[] {
    const declaration = this.module.nested.get(shape);
    return declaration === undefined
      ? this.#spelledOut(shape, form)
      : [this.#name(this.module, declaration, form)];
  }

  #spelledOut(shape: TypeShape, form: Form): readonly string[] {
    switch (shape.form) {
      case "primitive":
        return shape.types;
      case "constant":
        return [stringLiteral(shape.value)];
      case "enum":
        return [...shape.values.map(literalType), ...(shape.open ? ["(string & {})"] : [])];
      case "union":
        return [...this.#members(shape.main, form), ...shape.others];
      case "array": {
        const members = this.#members(shape.element.shape, form);
        return [members.length === 1 ? `${members.join()}[]` : `(${members.join(" | ")})[]`];
      }
      case "map":
        return [`{ [key: string]: ${this.type(shape.element.shape, form)} }`];
      case "metadata":
        return [narrowedMetadata(this.file.runtime("ObjectMeta"), shape.names)];
      case "ref":
        return [this.reference(shape.target, form)];
      case "imported":
        return [this.file.external(shape.name, shape.from)];
      case "inline":
        return [/^[\w$.]+$/.test(shape.text) ? shape.text : `(${shape.text})`];
      case "object":
        throw new Error("an object was left without a name");
    }
  }

  #field(
    { name, presence, shape }: Field,
    form: Form,
    metadata: string | undefined,
    narrowed?: string,
  ): string {
    const isOwnMetadata = metadata !== undefined && name === "metadata" && shape.form === "metadata";
    const type = isOwnMetadata
      ? narrowedMetadata(metadata, shape.names)
      : (narrowed ?? this.type(shape, form));
    const present = presence === "required" || (presence === "defaulted" && form === "stored");
    if (present) return `  ${propertyKey(name)}: ${type};\n`;
    if (type === "unknown") return `  ${propertyKey(name)}?: unknown;\n`;
    return `  ${propertyKey(name)}?: ${type === "never" ? "" : `${type} | `}${this.#absent(name)};\n`;
  }

  #absent(name: string): string {
    return INHERITED.has(name) ? `${this.file.runtime("Inherited")}<"${name}"> | undefined` : "undefined";
  }

  #indexSignature({ fields, rest, isBareMetadata }: ObjectBody, form: Form): string {
    if (isBareMetadata) return BARE_METADATA;
    if (rest !== undefined) return `  [key: string]: ${this.type(rest, form)};\n`;
    // An empty interface would admit anything.
    return fields.length === 0 ? "  [key: string]: never;\n" : "";
  }

  /** One member of a tagged union. It names the others' fields too, so that a value cannot mix two members. */
  #case(shape: ObjectBody, member: ObjectNarrowing, form: Form, metadata?: string): string {
    const narrowings = new Map(member.fields);
    const own = shape.fields.filter(({ name }) => !member.absent.includes(name));
    const lines = own.map((field) => {
      const narrowing = narrowings.get(field.name);
      const isRequired = field.presence === "optional" && member.required.includes(field.name);
      return (
        this.comments.ofField(field.documentation) +
        this.#field(
          isRequired ? { ...field, presence: "required" } : field,
          form,
          metadata,
          narrowing && this.#narrowed(field.shape, narrowing, form),
        )
      );
    });
    const absent = member.absent.map((name) => `  ${propertyKey(name)}?: ${this.#absent(name)};\n`);
    return `{\n${[...lines, ...absent].join("")}${this.#indexSignature(shape, form)}}`;
  }

  #narrowed(shape: TypeShape, narrowing: Narrowing, form: Form): string {
    if (shape.form === "union")
      return [this.#narrowed(shape.main, narrowing, form), ...shape.others].join(" | ");
    if (narrowing.form === "enum") return narrowing.values.map(literalType).join(" | ");
    if (narrowing.form === "array" && shape.form === "array") {
      return `(${this.#narrowed(shape.element.shape, narrowing.element, form)})[]`;
    }
    if (narrowing.form === "object" && shape.form === "object" && !shape.cases) {
      return this.#case(shape, narrowing, form).replaceAll("\n", "\n  ");
    }
    return this.type(shape, form);
  }

  #variant({ fields, rest }: ObjectBody, variant: Variant, form: Form): string {
    const members = [...variant].map(([name, present]) => {
      const shape = fields.find((field) => field.name === name)?.shape ?? rest;
      return present && shape
        ? `${propertyKey(name)}: ${this.type(shape, form)}`
        : `${propertyKey(name)}?: ${this.#absent(name)}`;
    });
    return `{ ${members.join("; ")} }`;
  }
}

function narrowedMetadata(base: string, names: readonly unknown[] | undefined): string {
  return names === undefined
    ? base
    : `(${base} & { name?: ${[...names.map(literalType), "undefined"].join(" | ")} })`;
}
