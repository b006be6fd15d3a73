// A kind's objects, each with a list of its fields. Equal objects share one, under the first path to them.
import { canonicalJson, compareText } from "../../core/index.js";
import type { PluginContext, PluginSchema } from "../plugin/index.js";
import { constraintsOf, elementOf } from "./constraints.js";
import { code, item, paragraphs } from "./markdown.js";

export interface Section {
  /** Such as `spec.ports[]`. Empty for the object itself. */
  path: string;
  parent: Section | undefined;
  render: Linked;
}

/** Markdown that can be written once it is known on which page each section lies. */
type Linked = (linkTo: (section: Section) => string) => string;

const DEPRECATED = /^\s*deprecated\b|\bdeprecated[:.] |\bthis (?:field|\w+) (?:is|has been) deprecated\b/im;
const METADATA = { typeId: "k8s.io/apimachinery/pkg/apis/meta/v1.ObjectMeta" };

/** Each comes before those of its fields. */
export function sectionsOf(root: PluginSchema, kubernetesType: PluginContext["kubernetesType"]): Section[] {
  const sections = new Map<number, Section>();
  const identify = identifier();

  const sectionOf = (schema: PluginSchema, path: string, parent: Section | undefined): Section => {
    const id = identify(schema);
    const known = sections.get(id);
    if (known !== undefined) return known;
    const section: Section = {
      path,
      parent,
      // In a table, one long address or pattern would push every description off the screen.
      render: (linkTo) => fields.map((field) => field(linkTo)).join("\n\n"),
    };
    sections.set(id, section);
    const fields = Object.entries(schema.properties ?? {})
      .sort(([a], [b]) => compareText(a, b))
      .map(([name, field]): Linked => {
        // The server fills in a default before it looks for what is required.
        const isRequired = schema.required?.includes(name) && field.default == null;
        const description = field.description ?? field.title ?? elementOf(field)?.description ?? "";
        const notes =
          (isRequired ? " · _required_" : "") + (DEPRECATED.test(description) ? " · **deprecated**" : "");
        const type = typeOf(field, name, path === "" ? name : `${path}.${name}`, section, new Set());
        const details = [...paragraphs(description), constraintsOf(field)];
        return (linkTo) => item(`**${code(name)}** · ${type(linkTo)}${notes}`, ...details);
      });
    return section;
  };

  const typeOf = (
    schema: PluginSchema,
    field: string,
    path: string,
    parent: Section,
    outer: Set<unknown>,
  ): Linked => {
    const orNull = schema.nullable ? " or null" : "";
    const known = kubernetesType(path === "metadata" ? METADATA : schema, field);
    if (known !== undefined) return () => `[${known.name}](${known.url})${orNull}`;
    if (Object.keys(schema.properties ?? {}).length > 0) {
      const section = sectionOf(schema, path, parent);
      return (linkTo) => `[object](${linkTo(section)})${orNull}`;
    }
    const element = elementOf(schema);
    if (element === undefined || outer.has(element)) {
      const type = schema["x-kubernetes-int-or-string"] ? "integer or string" : (schema.type ?? "any");
      return () => type + orNull;
    }
    const inner = typeOf(element, field, path + (schema.items ? "[]" : "{}"), parent, outer.add(element));
    return (linkTo) =>
      `${schema.nullable ? "null or " : ""}${schema.items ? "list" : "map"} of ${inner(linkTo)}`;
  };

  sectionOf(root, "", undefined);
  return [...sections.values()];
}

/** Numbers objects, with one number for those whose fields are equal. */
function identifier(): (schema: PluginSchema) => number {
  const ids = new Map<unknown, number>();
  const intern = (key: unknown): number => ids.get(key) ?? ids.set(key, ids.size).get(key)!;
  const done = new Map<PluginSchema, number>();
  const fieldsOf = ({ properties = {}, required = [] }: PluginSchema): number => {
    const fields = Object.entries(properties).map(([name, field]) => [name, whole(field)]);
    return intern(canonicalJson([Object.fromEntries(fields), required.toSorted()]));
  };
  const whole = (schema: PluginSchema): number => {
    if (!done.has(schema)) {
      // Inside itself, a recursive type is equal to itself alone.
      done.set(schema, intern(schema));
      const element = elementOf(schema);
      const { description, title, type, nullable } = schema;
      const own = [
        description,
        title,
        type,
        nullable,
        schema["x-kubernetes-int-or-string"],
        constraintsOf(schema),
      ];
      done.set(schema, intern(JSON.stringify([own, fieldsOf(schema), element && whole(element)])));
    }
    return done.get(schema)!;
  };
  return (schema) => (whole(schema), fieldsOf(schema));
}
