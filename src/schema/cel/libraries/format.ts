// Kubernetes' format library. Rules pass its complaints on to users, so they are worded as the server's are.
import { byteLength } from "../../addresses.js";
import { matchesFormat } from "../../formats.js";
import { ArrayList } from "../collections.js";
import { regexCost } from "../cost.js";
import { isFrom } from "../environment.js";
import { forEachType, type Library } from "../overload.js";
import { Boxed, type Equality, Optional, type Value } from "../values.js";
import { requestUriProblem } from "./url.js";

type Check = (text: string) => string[];

class Format extends Boxed {
  readonly check: Check;
  /** The length of the pattern by which the server prices a check. */
  readonly weight: number;

  constructor(check: Check, weight: number) {
    super();
    this.check = check;
    this.weight = weight;
  }

  get kind(): string {
    return "format";
  }

  equals(other: Value): Equality {
    return other instanceof Format ? other === this : undefined;
  }
}

function matching(pattern: string, demand: string, ...examples: string[]): Check {
  const regex = new RegExp(`^(?:${pattern})$`);
  const shown = examples.map((example) => `'${example}', `).join(" or ");
  return (text) =>
    regex.test(text) ? [] : [`${demand} (e.g. ${shown}regex used for validation is '${pattern}')`];
}

/** The checks of labels' keys and values were reworded in 1.35, and those of names were not. */
function labelUnit(): string {
  return isFrom("1.35") ? "bytes" : "characters";
}

function atMost(limit: number, check: Check, unit = (): string => "characters"): Check {
  return (text) => [
    ...(byteLength(text) > limit ? [`must be no more than ${limit} ${unit()}`] : []),
    ...check(text),
  ];
}

const LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const WORD = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]";
const LOWER_CASE = "must consist of lower case alphanumeric characters";
const ENDS = "and must start and end with an alphanumeric character";
const WORD_DEMAND = `consist of alphanumeric characters, '-', '_' or '.', ${ENDS}`;

const dotted = matching(
  `${LABEL}(\\.${LABEL})*`,
  `a lowercase RFC 1123 subdomain ${LOWER_CASE}, '-' or '.', ${ENDS}`,
  "example.com",
);
const undotted = matching(
  LABEL,
  `a lowercase RFC 1123 label ${LOWER_CASE} or '-', ${ENDS}`,
  "my-name",
  "123-abc",
);
const word = matching(WORD, `must ${WORD_DEMAND}`, "MyName", "my.name", "123-abc");

const subdomain = atMost(253, dotted);
const label = atMost(63, (text) =>
  text.includes(".") && dotted(text).length === 0 ? ["must not contain dots"] : undotted(text),
);
const letterLabel = atMost(
  63,
  matching(
    "[a-z]([-a-z0-9]*[a-z0-9])?",
    `a DNS-1035 label ${LOWER_CASE} or '-', start with an alphabetic character, and end with an alphanumeric character`,
    "my-name",
    "abc-123",
  ),
);
const labelValue = atMost(
  63,
  matching(
    `(${WORD})?`,
    `a valid label must be an empty string or ${WORD_DEMAND}`,
    "MyValue",
    "my_value",
    "12345",
  ),
  labelUnit,
);

function qualifiedName(text: string): string[] {
  const [name = "", prefix, ...more] = text.split("/").reverse();
  if (more.length > 0)
    return [
      `a ${isFrom("1.35") ? "valid label key" : "qualified name"} ${word("")[0]} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')`,
    ];
  const EMPTY = "must be non-empty";
  const ofPrefix =
    prefix === undefined ? [] : prefix === "" ? [EMPTY] : atMost(253, dotted, labelUnit)(prefix);
  const ofName = [...(name === "" ? [EMPTY] : []), ...atMost(63, word, labelUnit)(name)];
  return [
    ...ofPrefix.map((problem) => `prefix part ${problem}`),
    ...ofName.map((problem) => `name part ${problem}`),
  ];
}

/** A prefix may end in a hyphen, because more follows. */
function asPrefix(check: Check): Check {
  return (text) => check(text.replace(/.-$/s, "a"));
}

function ofSchemas(format: string, complaint: string): Check {
  return (text) => (matchesFormat(format, text) ? [] : [complaint]);
}

const FORMATS = new Map([
  ["dns1123Label", new Format(label, 30)],
  ["dns1123Subdomain", new Format(subdomain, 60)],
  ["dns1035Label", new Format(letterLabel, 30)],
  ["dns1123LabelPrefix", new Format(asPrefix(label), 30)],
  ["dns1123SubdomainPrefix", new Format(asPrefix(subdomain), 60)],
  ["dns1035LabelPrefix", new Format(asPrefix(letterLabel), 30)],
  ["qualifiedName", new Format(qualifiedName, 60)],
  ["labelValue", new Format(labelValue, 40)],
  ["uri", new Format((text) => [requestUriProblem(text) ?? []].flat(), 1103)],
  ["uuid", new Format(ofSchemas("uuid", "does not match the UUID format"), 70)],
  ["byte", new Format(ofSchemas("byte", "invalid base64"), 84)],
  ["date", new Format(ofSchemas("date", "invalid date"), 71)],
  ["datetime", new Format(ofSchemas("datetime", "invalid datetime"), 71)],
]);

export const formats: Library = {
  ...forEachType([...FORMATS.keys()], (name) => ({ [`format.${name}(): format`]: () => FORMATS.get(name)! })),
  "format.named(string): optional<format>": (name: string) => new Optional(FORMATS.get(name)),
  "(format).validate(string): optional<list<string>>": {
    run: ({ check }: Format, text: string) => {
      const problems = check(text);
      return new Optional(problems.length > 0 ? new ArrayList(problems) : undefined);
    },
    cost: ({ weight }: Format, text: string) => regexCost(text.length, weight),
    steps: 300,
  },
};
