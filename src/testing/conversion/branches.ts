import type { LinkedSchema } from "../../schema/index.js";

/** The object's schema within one branch: with the fields that it requires or narrows, and without those it rules out. */
export function narrowed(shape: LinkedSchema, branch: LinkedSchema): LinkedSchema {
  const required = [...(shape.required ?? []), ...(branch.required ?? [])];
  const rivals = [...(shape.oneOf ?? []), ...(branch.not?.anyOf ?? []), branch.not ?? {}];
  const ruledOut = rivals.flatMap((rival) => (rival.required?.length === 1 ? rival.required : []));
  const fields = [...(shape.properties ?? [])]
    .filter(([key]) => required.includes(key) || !ruledOut.includes(key))
    .map(([key, field]): [string, LinkedSchema] => {
      const { properties: _, items: __, ...keywords } = branch.properties?.get(key) ?? {};
      return [key, { ...field, ...keywords }];
    });
  return { ...shape, required, properties: new Map(fields) };
}

/**
 * The branches of a union in Kubernetes' style, where `type: Redirect` goes with the field `redirect` and with no
 * rival. CEL rules enforce that, and chance alone would hardly ever meet them.
 */
export function branchesByTag({
  properties = new Map<string, LinkedSchema>(),
}: LinkedSchema): LinkedSchema[] {
  const memberOf = (value: unknown): string[] =>
    [...properties.keys()].filter((key) => key.toLowerCase() === String(value).toLowerCase());
  for (const [tag, { enum: values = [] }] of properties) {
    const members = values.flatMap(memberOf);
    if (members.length === 0) continue;
    return values.map((value) => ({
      required: [tag, ...memberOf(value)],
      properties: new Map([[tag, { enum: [value] }]]),
      not: { anyOf: members.map((member) => ({ required: [member] })) },
    }));
  }
  return [];
}
