import { DEFAULT_SCHEMA, dump, Type } from "js-yaml";

/** Only quotes: kubectl's YAML 1.1 takes more for a number (`1_000`, `0644`, `+.5`) than js-yaml does. */
const NUMBER_LIKE = new Type("!number-like", {
  kind: "scalar",
  resolve: (text: string) => /^[-+]?[._]*\d[\w.:+-]*$|^[-+]?\.(?:inf|nan)$/i.test(text),
});

const BIG_INTEGER = new Type("!big-integer", {
  kind: "scalar",
  resolve: () => false,
  predicate: (value) => typeof value === "bigint",
  represent: String,
});

const SCHEMA = DEFAULT_SCHEMA.extend({ implicit: [NUMBER_LIKE, BIG_INTEGER] });

/** YAML that kubectl reads back as `value`, with keys sorted as controller-gen sorts them. */
export function toYaml(value: unknown): string {
  return dump(value, {
    schema: SCHEMA,
    sortKeys: true,
    noRefs: true,
    noArrayIndent: true,
    lineWidth: -1,
    quotingType: '"',
  });
}
