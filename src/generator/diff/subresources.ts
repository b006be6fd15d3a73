// A subresource changes what the server does with a write to the object itself.
import type { Kind, Schema } from "../sources/model.js";
import { fieldOf } from "../../core/index.js";
import { excerpt, major, minor, type Verdict } from "./change.js";
import { restOf } from "./schemas.js";

export function compareSubresources(before: Kind, after: Kind): Verdict[] {
  return [...compareStatus(before, after), ...compareScale(before, after)];
}

function compareStatus(before: Kind, after: Kind): Verdict[] {
  const [had, has] = [before, after].map(({ subresources }) => subresources.status === true);
  const [wasRequired, isRequired] = [before, after].map(({ schema }) => schema.required?.includes("status"));
  if (!has) return had ? [major("subresource status removed", "code")] : [];
  // The server drops the status of a new object after it has filled in the defaults.
  if (isRequired && !(had && wasRequired))
    return [major("status is required, but its subresource drops it from a new object", "objects")];
  if (had) return [];
  return schemasAlong(before.schema, ".status") === undefined
    ? [minor("subresource status added")]
    : [major("subresource status added, so a write to the object itself loses its status", "objects")];
}

const isCount = ({ type, minimum = -1, maximum = Infinity }: Schema): boolean =>
  type === "integer" && minimum >= 0 && maximum < 2 ** 31;

/** What the server demands of the value at each path. */
const SCALE_PATHS = [
  ["specReplicasPath", isCount, "a count from 0 to 2147483647"],
  ["statusReplicasPath", isCount, "a count from 0 to 2147483647"],
  ["labelSelectorPath", ({ type }: Schema): boolean => type === "string", "a string"],
] as const;

function compareScale(before: Kind, after: Kind): Verdict[] {
  const [old, now] = [before.subresources.scale, after.subresources.scale];
  if (!now) return old ? [major("subresource scale removed", "code")] : [];
  // OpenAPI and built-in kinds do not say what the paths are.
  if (old && !(old.specReplicasPath && now.specReplicasPath)) return [];
  if (!now.specReplicasPath)
    return [
      after.builtin ? minor("subresource scale added") : major("subresource scale added, at unknown paths"),
    ];

  const edits = SCALE_PATHS.flatMap(([key, fits, demand]) => {
    const [from, to] = [old?.[key], now[key]];
    if (from === to) return [];
    const refuses = to !== undefined && mayRefuse(before.schema, after.schema, to, fits);
    return [{ key, from, to, demands: refuses ? [`${excerpt(to.slice(1))} must be ${demand}`] : [] }];
  });
  const judge = (message: string, demands: string[], otherwise: (message: string) => Verdict): Verdict =>
    demands.length > 0 ? major(`${message}, so ${demands.join(" and ")}`, "objects") : otherwise(message);
  if (!old)
    return [
      judge(
        "subresource scale added",
        edits.flatMap(({ demands }) => demands),
        minor,
      ),
    ];
  return edits.map(({ key, from, to = "none", demands }) =>
    from === undefined
      ? judge(`scale's ${key} added`, demands, minor)
      : judge(`scale's ${key} changed from ${excerpt(from)} to ${excerpt(to)}`, demands, major),
  );
}

/** Whether an object that was valid may hold something at the path that does not fit. */
function mayRefuse(before: Schema, after: Schema, path: string, fits: (schema: Schema) => boolean): boolean {
  const schemas = schemasAlong(after, path);
  if (schemas === undefined || (fits(schemas.at(-1)!) && !schemas.at(-1)!.nullable)) return false;
  return schemasAlong(before, path) !== undefined || schemas.some((schema) => schema.default !== undefined);
}

/** The schema of each step of a path such as `.spec.size`. Undefined if the server prunes one of them. */
function schemasAlong(root: Schema, path: string): Schema[] | undefined {
  const schemas = [root];
  for (const name of path.split(".").slice(1)) {
    const parent = schemas.at(-1)!;
    const schema =
      parent.type === "object"
        ? ((fieldOf(parent.properties, name) as Schema | undefined) ?? restOf(parent))
        : {};
    if (schema === undefined) return undefined;
    schemas.push(schema);
  }
  return schemas;
}
