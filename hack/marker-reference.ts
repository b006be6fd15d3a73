// The text of docs/markers.md. `npx vitest run test/markers/reference.test.ts --update` rewrites the page.
import type { ValueType } from "../src/generator/sources/markers/grammar.js";
import {
  ITEMS_PREFIX,
  type MarkerDefinition,
  SECTIONS,
  type ValueDefinition,
} from "../src/generator/sources/markers/table.js";

const INTRODUCTION = `# Markers

<!-- Written from src/generator/sources/markers/table.ts by hack/marker-reference.ts. -->

A marker is a comment line that starts with \`+\`. [Go packages](packages.md) and
[TypeScript packages](typescript-packages.md) take the same ones, which are those of client-gen and controller-gen.
The markers for roles and webhooks stand in an operator's code instead: see [Roles and webhook configurations](manifests.md).

## Placement

| On | Where it stands |
| --- | --- |
| A type or a field | In the comment directly above it, or in the one above that, past a blank line |
| A package | In any other top-level comment: by convention in \`doc.go\`, \`groupversion_info.go\` or \`doc.ts\` |

The rest of the comment directly above is the description, less its \`TODO\` lines and all from a \`---\` line on.

## Values

A marker is \`+name\`, \`+name=value\` (or \`:=\`), or \`+name:argument=value,argument=value\`.

| Value | Written as |
| --- | --- |
| string | \`"quoted"\` with Go's escapes, \`\` \`backquoted\` \`\`, or bare up to the next \`,\`, \`;\` or \`}\` |
| list | \`a;b\` or \`{a,b}\` |
| any | A number, \`true\`, \`false\`, a string, a list, or a map such as \`{name: a, port: 1}\`. \`{}\` is an empty map or list |

A value keeps what was typed. On a string, \`Enum=1.10;1.20\` and \`default=1.10\` are strings, and an integer beyond 2^53
keeps every digit. A bound that every 64-bit integer meets, such as \`Maximum=9223372036854775807\`, is left out.

## Mistakes

These are errors, with the file, the line and what to write. With \`--allow-ignored-markers\` (\`allowIgnoredMarkers\` in a
config) each is a warning, and the marker or argument is left out.

- A misspelt marker or argument, or a marker in the wrong place.
- A marker that does not fit its type: \`MaxLength\` on a number, or \`Minimum\` on a field with the tag \`,string\`.
- A validation marker that a later one replaces.
- A bound that the server would round, or that is outside the field's format.
- A \`+groupName\` other than the group that the code registers. With the flag, the marker holds.

These are always errors:

- A value that cannot be read, or a default or listed value that its type rules out.
- Markers that contradict each other: a minimum above the maximum, two scopes.
- A \`+genclient:method\` with an unknown verb, an input that its verb cannot take, or a name that a client needs itself.

A field that is marked both required and optional is read as controller-gen reads it, with a warning that says which
marker holds. A marker without its plus is prose, and gets a warning. Other tools' markers, such as \`+k8s:deepcopy-gen\`,
\`+operator-sdk:csv\` and \`+protobuf\`, are passed over. So are the tags of declarative validation that controller-gen
does not read, such as \`+k8s:maxLength\` and \`+k8s:beta(…)\`. In a \`+k8s:\` marker, \`#\` starts a comment.

Only the packages that you name and those of your own module are checked, not imports from \`vendor/\` or the module cache.
`;

const NOTES: Readonly<Record<string, string>> = {
  Clients:
    "The verbs are `create`, `get`, `list`, `watch`, `update`, `patch`, `apply`, `delete`, `deleteCollection`, `updateStatus` and `applyStatus`.",
  Fields:
    "A field is required unless it has `omitempty`, `omitzero` or `?`. Markers override that, the `kubebuilder:` ones first, and of two of one rank the optional one.",
  Validation: `Under \`+${ITEMS_PREFIX}\`, each of these applies to a list's elements.`,
};

const VALUE_NAMES: Partial<Record<ValueType, string>> = { strings: "list", anys: "list", raw: "text" };

export function markerReference(): string {
  const sections = Object.entries<Readonly<Record<string, MarkerDefinition>>>(SECTIONS).map(
    ([title, markers]) =>
      [
        `## ${title}\n`,
        ...(NOTES[title] === undefined ? [] : [`${NOTES[title]}\n`]),
        "| Marker | On | Takes | Effect |\n| --- | --- | --- | --- |",
        ...Object.entries(markers).map(([name, definition]) => rowOf(name, definition)),
      ].join("\n"),
  );
  return [INTRODUCTION, ...sections].join("\n\n");
}

function rowOf(
  name: string,
  { on, value, arguments: named = {}, help, aliases = [] }: MarkerDefinition,
): string {
  const takes = Object.entries(named).map(([key, definition]) => `\`${key}\` (${describe(definition)})`);
  const also = aliases.map((alias) => ` Also \`+${alias}\`.`).join("");
  return `| \`+${name}\` | ${on.join(", ")} | ${value === undefined ? takes.join(", ") : describe(value)} | ${help}${also} |`;
}

function describe({ type, optional, choices }: ValueDefinition): string {
  const values =
    choices
      ?.filter(Boolean)
      .map((choice) => `\`${choice}\``)
      .join(", ") ??
    VALUE_NAMES[type] ??
    type;
  return optional === true ? `optional: ${values}` : values;
}
