// The server's side: what changed in a kind's schema, and whether objects that it took are still taken whole.
import { RESOURCE_FIELDS } from "../../schema/index.js";
import type { Model, Schema } from "../sources/model.js";
import { fieldPath } from "../model/path-names.js";
import { canonicalJson } from "../../core/index.js";
import { alternativesMention, compareAlternatives, type Known } from "./alternatives.js";
import { compareBounds, enumOf } from "./bounds.js";
import {
  type Aspect,
  excerpt,
  type Finding,
  fromTo,
  major,
  minor,
  patch,
  type Verdict,
  without,
} from "./change.js";
import {
  EMBEDDED,
  type FlatSchema,
  Flattener,
  PRESERVES,
  takesAnything,
  typesOf,
  valuesOf,
} from "./flat-schema.js";
import { compareMerging } from "./merging.js";
import { PairWalk } from "./pair-walk.js";
import { celTypeOf, type Difference, rulesReach, type Step } from "./rule-reach.js";
import { compareRules } from "./rules.js";

const ANYTHING: Schema = { [PRESERVES]: true, nullable: true };

export class SchemaComparer {
  readonly #before: Flattener;
  readonly #after: Flattener;
  readonly #walk = new PairWalk<Schema>();
  #findings: Finding[] = [];
  /** The new schemas around the place that is being compared, outermost first, and the step to each. */
  readonly #enclosing: { schema: FlatSchema; step: Step }[] = [];

  constructor(before: Model, after: Model) {
    this.#before = new Flattener(before.types);
    this.#after = new Flattener(after.types);
  }

  compare(before: Schema, after: Schema): Finding[] {
    this.#findings = [];
    this.#walk.restart();
    // The server treats a kind as it treats an embedded resource.
    this.#compare({ ...before, [EMBEDDED]: true }, { ...after, [EMBEDDED]: true }, "", "");
    return this.#findings;
  }

  #report(path: string, verdicts: readonly Omit<Finding, "path">[], aspect?: Aspect): void {
    for (const verdict of verdicts) {
      this.#findings.push({ path, aspect, ...verdict });
      this.#walk.found();
    }
  }

  #compare(oldSchema: Schema, newSchema: Schema, path: string, step: Step): void {
    this.#walk.visit(oldSchema, newSchema, () => {
      const [before, after] = [this.#before.flatten(oldSchema), this.#after.flatten(newSchema)];
      this.#report(path, compareTypes(before, after), "type");
      // Between unrelated types, or from a value that was free to one that is not, the details add nothing.
      if (!typesOf(before).some((type) => typesOf(after).includes(type))) return;
      if (takesAnything(oldSchema) && after.type !== undefined) return;
      this.#report(path, this.#compareDefaults(before, after, step), "default");
      this.#report(path, this.#compareAsSeenByRules(before, after, step));
      this.#compareValue(before, after, path);
      const descend = (): void => {
        this.#enclosing.push({ schema: after, step });
        if (mayBe("array", before, after) && (before.items ?? after.items))
          this.#compare(itemsOf(before), itemsOf(after), `${path}[]`, { into: "list" });
        if (mayBe("object", before, after)) this.#compareFields(before, after, path);
        this.#enclosing.pop();
      };
      if (oldSchema.typeId === undefined && newSchema.typeId === undefined) descend();
      else this.#walk.follow(this.#before.target(oldSchema), this.#after.target(newSchema), descend);
    });
  }

  #compareValue(before: FlatSchema, after: FlatSchema, path: string): void {
    const known = this.#knownOf(before, after);
    this.#report(path, compareNullable(before, after), "nullable");
    this.#report(path, compareAlternatives(before, after, known), "alternatives");
    this.#report(path, [
      ...compareBounds(before, after),
      ...compareMerging(before, after),
      ...compareRules(before, after, known),
      ...compareDescriptions(before, after),
    ]);
  }

  #knownOf(before: FlatSchema, after: FlatSchema): Known {
    return {
      lacks: (name) =>
        before.type === "object" &&
        restOf(before) === undefined &&
        this.#before.field(before, name) === undefined &&
        this.#after.flatten(this.#after.field(after, name) ?? ANYTHING).default == null,
      valuesOf: (name) => {
        const field = before.required?.includes(name) ? this.#before.field(before, name) : undefined;
        return field && enumOf(this.#before.flatten(field));
      },
    };
  }

  #compareDefaults(before: FlatSchema, after: FlatSchema, step: Step): Verdict[] {
    const [old, now] = [before, after].map(({ default: value }) => canonicalJson(value)) as [string, string];
    if (old === now) return [];
    const message =
      old === "null"
        ? `default ${excerpt(now)} added`
        : now === "null"
          ? `default ${excerpt(old)} removed`
          : `default changed ${fromTo(old, now)}`;
    const parent = this.#enclosing.at(-1)?.schema;
    const needed = now === "null" && (typeof step !== "string" || parent?.required?.includes(step) === true);
    if (needed) return [major(message, "objects")];
    const count = old === "null" ? "maxProperties" : now === "null" ? "minProperties" : undefined;
    if (this.#isWatched(step, old === "null" ? "added" : "replaced", count))
      return [major(`${message}, which a rule further out can see`, "objects")];
    return [old === "null" ? minor(message) : major(message)];
  }

  /** An unchanged rule can give another result: 5 / 2 is 2 for integers, and "30s" is before "1m" for durations. */
  #compareAsSeenByRules(before: FlatSchema, after: FlatSchema, step: Step): Verdict[] {
    const [old, now] = [celTypeOf(before), celTypeOf(after)];
    if (old !== now && (rulesReach(after, [], "retyped") || this.#rulesReach(step, "retyped")))
      return [major(`a rule now sees it as ${now}, not as ${old}`, "objects")];
    return after.nullable && !before.nullable && this.#isWatched(step, "replaced", "maxProperties")
      ? [major("a null is now kept, which a rule further out can see", "objects")]
      : [];
  }

  #rulesReach(last: Step, difference: Difference): boolean {
    const steps = [...this.#enclosing.map(({ step }) => step), last];
    return this.#enclosing.some(({ schema }, depth) =>
      rulesReach(schema, steps.slice(depth + 1), difference),
    );
  }

  /** Whether filling in a value here, or another value, or none, can upset a rule further out, or the `count` of fields. */
  #isWatched(step: Step, difference: Difference, count?: "minProperties" | "maxProperties"): boolean {
    const parent = this.#enclosing.at(-1)?.schema;
    if (count && parent && valuesOf(parent, count).length > 0) return true;
    const constrains = (outer: FlatSchema): boolean =>
      enumOf(outer) !== undefined ||
      outer["x-kubernetes-list-type"] === "set" ||
      valuesOf(outer, "uniqueItems").includes(true) ||
      (typeof step === "string" &&
        (outer["x-kubernetes-list-map-keys"]?.includes(step) === true || alternativesMention(outer, step)));
    return this.#enclosing.some(({ schema }) => constrains(schema)) || this.#rulesReach(step, difference);
  }

  #compareFields(before: FlatSchema, after: FlatSchema, path: string): void {
    const isResource = before[EMBEDDED] === true && after[EMBEDDED] === true;
    for (const name of !before[EMBEDDED] === !after[EMBEDDED] ? [] : RESOURCE_FIELDS) {
      const message = `${after[EMBEDDED] ? "now" : "no longer"} part of an embedded resource`;
      this.#report(fieldPath(path, name), [major(message, "objects")], "field");
    }
    const names = [before, after].flatMap(({ properties = {}, required = [] }) => [
      ...Object.keys(properties),
      ...required,
    ]);
    for (const name of without(names, before[EMBEDDED] || after[EMBEDDED] ? RESOURCE_FIELDS : [])) {
      this.#compareField(before, after, name, fieldPath(path, name));
    }
    for (const name of isResource ? RESOURCE_FIELDS : []) {
      this.#compare(
        this.#before.field(before, name)!,
        this.#after.field(after, name)!,
        fieldPath(path, name),
        name,
      );
    }

    const needsMetadata = ({ required }: Schema): boolean => required?.includes("metadata") === true;
    if (isResource && path !== "" && needsMetadata(before) !== needsMetadata(after)) {
      const verdict = needsMetadata(after) ? major("now required", "objects") : minor("now optional");
      this.#report(fieldPath(path, "metadata"), [verdict], "required");
    }

    const refusesUnknown = ({ additionalProperties }: Schema): boolean => additionalProperties === false;
    if (refusesUnknown(before) !== refusesUnknown(after)) {
      const verdict = refusesUnknown(after)
        ? major("unknown fields are now refused", "objects")
        : minor("unknown fields are no longer refused");
      this.#report(path, [verdict]);
    }
    const [old, now] = [restOf(before), restOf(after)];
    if (old !== undefined && now !== undefined) {
      if (old !== now) this.#compare(old, now, `${path}{}`, { into: "map" });
    } else if (old !== undefined)
      this.#report(path, [major("unknown fields are no longer kept", "objects")], "open");
    else if (now !== undefined) this.#report(path, [minor("unknown fields are now kept")], "open");
  }

  #compareField(before: FlatSchema, after: FlatSchema, name: string, path: string): void {
    const [old, now] = [this.#before.field(before, name), this.#after.field(after, name)];
    const [wasRequired, isRequired] = [before, after].map(
      ({ required }) => required?.includes(name) === true,
    );
    const hasDefault = now !== undefined && this.#after.flatten(now).default != null;
    if (old === undefined && now !== undefined) {
      const rest = restOf(before);
      const isMissed = isRequired && !wasRequired && !hasDefault;
      if (isMissed && rest === undefined)
        return this.#report(path, [major("required field added", "objects")], "required");
      const verdict =
        rest !== undefined && (isMissed || !takesAnything(now) || (rest.nullable && !now.nullable))
          ? major("field declared where it used to be free", "objects")
          : hasDefault && this.#isWatched(name, "added", "maxProperties")
            ? major("field added, with a default that a rule further out can see", "objects")
            : minor("field added");
      return this.#report(path, [verdict], "field");
    }
    if (old !== undefined && now === undefined) {
      const isKept =
        restOf(after) === ANYTHING && !isRequired && !this.#isWatched(name, "replaced", "minProperties");
      const verdict = isKept
        ? major("field is no longer declared, but still kept")
        : major("field removed", "objects");
      return this.#report(path, [verdict], "field");
    }
    if (wasRequired !== isRequired) {
      const verdict = !isRequired
        ? minor(hasDefault ? "now optional" : "now optional, so it may be missing when read")
        : hasDefault
          ? patch("now required, which its default satisfies")
          : major("now required", "objects");
      this.#report(path, [verdict], "required");
    }
    if (old !== undefined && now !== undefined) this.#compare(old, now, path, name);
  }
}

function mayBe(type: "array" | "object", before: Schema, after: Schema): boolean {
  return typesOf(before).includes(type) && typesOf(after).includes(type);
}

/** What `additionalProperties: true` and a list without `items` hold: any value, but emptied of its fields. */
const PRUNED: Schema = {};

function itemsOf(list: Schema): Schema {
  return list.items ?? (list[PRESERVES] ? ANYTHING : PRUNED);
}

/** The schema of the fields that an object does not declare; undefined if it drops them. */
export function restOf({ additionalProperties: values, [PRESERVES]: preserves }: Schema): Schema | undefined {
  if (typeof values === "object") return values;
  if (values !== undefined) return values ? PRUNED : undefined;
  return preserves ? ANYTHING : undefined;
}

function compareTypes(before: Schema, after: Schema): Verdict[] {
  const name = (schema: Schema): string =>
    schema["x-kubernetes-int-or-string"] ? "integer or string" : (schema.type ?? "any");
  if (name(before) === name(after)) return [];
  const message = `type changed from ${name(before)} to ${name(after)}`;
  return [without(typesOf(before), typesOf(after)).length > 0 ? major(message, "objects") : minor(message)];
}

function compareNullable(before: FlatSchema, after: FlatSchema): Verdict[] {
  if ((before.nullable === true) === (after.nullable === true)) return [];
  if (!after.nullable) return [major("can no longer be null", "objects")];
  // A null used to be dropped. Now it is kept, and then fails the enum.
  return [
    enumOf(after)
      ? major("now nullable, but its enum refuses null", "objects")
      : minor("can now be null, also when read"),
  ];
}

function compareDescriptions(before: Schema, after: Schema): Verdict[] {
  const text = ({ title = "", description = "", example, externalDocs }: Schema): string =>
    `${title.trim()}\n${description.trim()}\n${canonicalJson(example)}${canonicalJson(externalDocs)}`;
  const isDeprecated = (schema: Schema): boolean => /(?:^|\W)(?:Deprecated|DEPRECATED)\b/.test(text(schema));
  if (text(before) === text(after)) return [];
  return [patch(isDeprecated(after) && !isDeprecated(before) ? "deprecated" : "description changed")];
}
