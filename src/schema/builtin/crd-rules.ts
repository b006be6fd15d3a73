import type { CelRule } from "../../core/index.js";
import { Unevaluable, Unsupported } from "../cel/errors.js";
import { asResource } from "../cel/field-names.js";
import { compileRule } from "../cel/programs.js";
import type { KubernetesVersion } from "../kubernetes-version.js";
import type { LinkedSchema } from "../linked-schema.js";
import { placesOf } from "./crd-places.js";

/** A rule for which a server refuses its CRD. */
export interface RefusedRule {
  readonly source: CelRule;
  /** The text that is at fault. */
  readonly part: "rule" | "messageExpression";
  /** That text's path in the schema. */
  readonly at: string;
  /** The value that the rule calls `self`. Empty for the whole object. */
  readonly field: string;
  readonly cause: string;
}

/** `stored` are the schemas that the CRD has now. Their rules may go on using what a new rule may not use yet. */
export function refusedRules(
  root: LinkedSchema,
  kubernetes: KubernetesVersion,
  stored: readonly LinkedSchema[] = [],
): RefusedRule[] {
  const storedRules = stored.flatMap(placesOf).flatMap(({ shape }) => rulesOf(shape));
  const known = new Set(storedRules.flatMap(textsOf));
  return placesOf(root).flatMap(({ shape, at, field, isInPlainList }) =>
    rulesOf(shape).flatMap((source, index) => {
      const refusal = (part: RefusedRule["part"], cause: string): RefusedRule[] => [
        { source, part, at: `${at}.x-kubernetes-validations[${index}].${part}`, field, cause },
      ];
      if (source.rule.trim() === "") return refusal("rule", "the rule is empty");
      const isNewRule = !textsOf(source).every((text) => known.has(text));
      const self = at === "" ? asResource(shape) : shape;
      const { test, refused = "rule", usesOldSelf } = compileRule(source, self, { kubernetes, isNewRule });
      if (test instanceof Unsupported) return [];
      if (test instanceof Unevaluable) return refusal(refused, `compilation failed: ${test.message}`);
      if (!usesOldSelf || !isInPlainList) return [];
      return refusal("rule", "oldSelf cannot be used inside a list whose x-kubernetes-list-type is not map");
    }),
  );
}

function rulesOf(shape: LinkedSchema): readonly CelRule[] {
  return shape["x-kubernetes-validations"] ?? [];
}

function textsOf({ rule, messageExpression }: CelRule): string[] {
  return messageExpression ? [rule, messageExpression] : [rule];
}
