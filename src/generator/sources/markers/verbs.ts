// The `genclient:` markers → a kind's verbs and methods.
import type { Diagnostics } from "../../common/diagnostics.js";
import { apiVersionOf } from "../../../core/index.js";
import type { Method, MethodType, Subresources, Verb } from "../model.js";
import { splitTypeId } from "../../../schema/index.js";
import { typeIdOf } from "./declarations.js";
import { MarkerSyntaxError } from "./grammar.js";
import { type Marker, type Markers, readArguments, reportContradiction } from "./markers.js";
import { slipFor } from "./spelling.js";
import type { Place } from "./schema-builder.js";
import type { TypeBuilder } from "./types.js";
import { STATUS } from "./well-known.js";

const READ_VERBS: readonly Verb[] = ["get", "list", "watch"];
const STATUS_VERBS: readonly Verb[] = ["updateStatus", "applyStatus"];
const SCALE_VERBS: readonly Verb[] = ["getScale", "updateScale", "applyScale"];
const OBJECT_VERBS: readonly Verb[] = [
  "create",
  ...READ_VERBS,
  "update",
  "patch",
  "apply",
  "delete",
  "deleteCollection",
];
const STANDARD_VERBS = [...OBJECT_VERBS, ...STATUS_VERBS];

const SCALE = "k8s.io/api/autoscaling/v1.Scale";
/** Members of every client. With a `then`, one could not be returned from an async function. */
const RESERVED_NAMES = ["listAll", "modify", "modifyStatus", "constructor", "then"];

const METHOD_ARGUMENTS = {
  name: { type: "string" },
  verb: { type: "string", choices: ["get", "list", "create", "update", "patch", "apply"] },
  subresource: { type: "string", optional: true },
  input: { type: "string", optional: true },
  result: { type: "string", optional: true },
} as const;

export interface ClientShape {
  subresources: Subresources;
  verbs: Verb[] | undefined;
  methods: Method[] | undefined;
}

export function clientShape(
  markers: Markers,
  stated: Subresources,
  place: Place,
  builder: TypeBuilder,
): ClientShape {
  const methods: Method[] = [];
  const scaling = new Set<Verb>();
  const declared = new Map<string, Marker>();
  for (const marker of markers.all("genclient:method")) {
    const method = readMethod(marker, { ...place, location: marker.location }, builder);
    if (method === undefined) continue;
    const earlier = declared.get(method.name);
    if (earlier !== undefined && earlier.value !== marker.value)
      reportContradiction(marker, earlier, place.package.diagnostics);
    declared.set(method.name, marker);
    if (earlier !== undefined) continue;
    if (isScaling(method)) scaling.add(method.name as Verb);
    else methods.push(method);
  }
  const subresources = scaling.size > 0 ? { scale: {}, ...stated } : stated;
  const possible = [
    ...OBJECT_VERBS,
    ...(subresources.status === true ? STATUS_VERBS : []),
    ...(subresources.scale === undefined ? [] : SCALE_VERBS),
  ];
  const allowed = allowedVerbs(markers, place.package.diagnostics);
  if (stated.scale !== undefined) {
    for (const [verb, like] of [
      ["getScale", "get"],
      ["updateScale", "update"],
      ["applyScale", "apply"],
    ] as const) {
      if (allowed.has(like)) scaling.add(verb);
    }
  }
  // A method replaces the verb of its name.
  const verbs = possible.filter(
    (verb) => (allowed.has(verb) || scaling.has(verb)) && !methods.some(({ name }) => name === verb),
  );
  return {
    subresources,
    verbs: verbs.length === possible.length ? undefined : verbs,
    methods: methods.length === 0 ? undefined : methods,
  };
}

/** True for a method that the runtime has: one of `SCALE_VERBS`, with no type of its own. */
function isScaling({ name, verb, subresource, input, result }: Method): boolean {
  const isTyped = (input ?? result) !== undefined;
  return subresource === "scale" && name === `${verb}Scale` && SCALE_VERBS.includes(name as Verb) && !isTyped;
}

function allowedVerbs(markers: Markers, diagnostics: Diagnostics): Set<Verb> {
  const listed = (name: "genclient:onlyVerbs" | "genclient:skipVerbs"): Map<Verb, Marker> =>
    new Map(
      markers
        .all(name)
        .flatMap((marker) => verbsOf(marker, diagnostics).map((verb) => [verb, marker] as const)),
    );
  const [only, skipped] = [listed("genclient:onlyVerbs"), listed("genclient:skipVerbs")];
  const [none, readonly] = [markers.last("genclient:noVerbs"), markers.last("genclient:readonly")];
  for (const [verb, marker] of only) {
    const other = none ?? skipped.get(verb);
    if (other !== undefined) reportContradiction(marker, other, diagnostics);
  }
  if (none !== undefined && readonly !== undefined) reportContradiction(readonly, none, diagnostics);
  if (none !== undefined) return new Set();

  const kept = [...only.keys(), ...(readonly === undefined ? [] : READ_VERBS)];
  const verbs = kept.length > 0 ? kept : STANDARD_VERBS.filter((verb) => !skipped.has(verb));
  return new Set(verbs.filter((verb) => !markers.has("genclient:noStatus") || !STATUS_VERBS.includes(verb)));
}

function verbsOf(
  { label, value, location }: Marker<"genclient:onlyVerbs" | "genclient:skipVerbs">,
  diagnostics: Diagnostics,
): Verb[] {
  return value
    .split(",")
    .map((word) => word.trim())
    .filter((word): word is Verb => {
      if (STANDARD_VERBS.includes(word as Verb)) return true;
      const suggestion = slipFor(word, STANDARD_VERBS, 2);
      const fix =
        suggestion === undefined
          ? `the verbs are ${STANDARD_VERBS.join(", ")}`
          : `did you mean ${suggestion}?`;
      diagnostics.error({ message: `${label}: "${word}" is not a verb`, location, fix });
      return false;
    });
}

function readMethod(
  marker: Marker<"genclient:method">,
  place: Place,
  builder: TypeBuilder,
): Method | undefined {
  try {
    const { name, verb, subresource, input, result } = readArguments(
      `name=${marker.value}`,
      METHOD_ARGUMENTS,
    );
    if (!/^[A-Za-z]\w*$/.test(name)) throw new MarkerSyntaxError(`"${name}" is not a name for a method`);
    if (input !== undefined && !["create", "update", "apply"].includes(verb)) {
      throw new MarkerSyntaxError(`the verb ${verb} takes no input`);
    }
    const method = { name: name.charAt(0).toLowerCase() + name.slice(1), verb, subresource };
    if (RESERVED_NAMES.includes(method.name))
      throw new MarkerSyntaxError(`a client needs the name ${method.name} for itself`);
    // The runtime declares Kubernetes' Scale, and a CRD has no methods.
    const isStandard = place.package.builtin || [input, result].every((type) => (type ?? SCALE) === SCALE);
    if ((isScaling(method) && isStandard) || builder.purpose === "crds") return method;
    const here = { ...place, label: `method ${name}` };
    return {
      ...method,
      input: methodType(input, here, builder),
      result: result === STATUS ? "Status" : methodType(result, here, builder),
    };
  } catch (error) {
    if (!(error instanceof MarkerSyntaxError)) throw error;
    place.package.diagnostics.error({
      message: `${marker.label}: ${error.message}`,
      location: marker.location,
    });
    return undefined;
  }
}

function methodType(text: string | undefined, place: Place, builder: TypeBuilder): MethodType | undefined {
  if (text === undefined) return undefined;
  const reference = text.includes(".")
    ? splitTypeId(text)
    : { package: place.package.declaration.path, name: text };
  const schema = builder.schemaOf({ kind: "named", ...reference }, place);
  const type = schema.$ref ?? typeIdOf(reference.package, reference.name);
  if (schema.$ref === undefined) builder.types.set(type, { ...reference, schema });
  const { home } = builder.types.get(type) ?? {};
  const { properties = {} } = builder.expand(schema);
  if (home === undefined || !("apiVersion" in properties && "kind" in properties)) return { type };
  return { type, typeMeta: { apiVersion: apiVersionOf(home), kind: reference.name } };
}
