// Random CRDs and edits of them: their versions, storage, subresources and schemas.
import type { Random } from "../support/random.js";
import type { Schema } from "../../src/core/schema.js";
import { crdFor } from "../support/crds.js";
import { edited, randomSchema, randomValue } from "./random-schemas.js";

interface Version {
  name: string;
  served: boolean;
  storage: boolean;
  subresources: { status?: object; scale?: object };
  schema: { openAPIV3Schema: Schema };
}

export type RandomCrd = ReturnType<typeof crdOf>;

function crdOf(group: string, versions: Version[]) {
  const crd = crdFor({}, { group });
  return { ...crd, spec: { ...crd.spec, versions } };
}

const rootOf = (version: Version) => version.schema.openAPIV3Schema;

export function randomCrds(random: Random, group: string): [before: RandomCrd, after: RandomCrd] {
  const subresources = () => ({
    ...(random.chance(0.4) && { status: {} }),
    ...(random.chance(0.3) && {
      scale: {
        specReplicasPath: `.spec.${random.pick(["a", "b"])}`,
        statusReplicasPath: ".status.a",
        ...(random.chance(0.3) && { labelSelectorPath: ".spec.c" }),
      },
    }),
  });
  const editPart = (version: Version, part = random.chance(0.85) ? "spec" : "status") => {
    const properties = rootOf(version).properties!;
    properties[part] = properties[part]
      ? edited(random, properties[part])
      : randomSchema(random, 1, ["object"]);
  };
  const addVersion = (versions: Version[]) => {
    const copy = {
      ...structuredClone(random.pick(versions)),
      name: `v${versions.length + 1}`,
      storage: false,
    };
    if (random.chance(0.6)) editPart(copy);
    versions.push({ ...copy, served: random.chance(0.9) });
  };
  const moveStorage = (versions: Version[]) => {
    const stored = random.pick(versions);
    for (const version of versions) version.storage = version === stored;
  };

  const openAPIV3Schema: Schema = {
    type: "object",
    properties: { spec: randomSchema(random, 2, ["object"]) },
  };
  const before: Version[] = [
    {
      name: "v1",
      served: true,
      storage: true,
      subresources: random.chance(0.3) ? subresources() : {},
      schema: { openAPIV3Schema },
    },
  ];
  if (random.chance(0.4)) editPart(before[0]!, "status");
  for (let count = random.pick([0, 0, 1, 1, 2]); count > 0; count--) addVersion(before);
  moveStorage(before);

  const after = structuredClone(before);
  const editOne = () => editPart(random.pick(after));
  const editAll = () => {
    const spec = edited(random, rootOf(after[0]!).properties!.spec!);
    for (const version of after) rootOf(version).properties!.spec = spec;
  };
  const edits = [
    editOne,
    editOne,
    editOne,
    editOne,
    editAll,
    () => moveStorage(after),
    () => moveStorage(after),
    () => addVersion(after),
    () => (random.pick(after).subresources = subresources()),
    () => (rootOf(random.pick(after)).required = random.some(["spec", "status"])),
    () => (random.pick(after).served = random.chance(0.5)),
    () => after.length > 1 && after.pop()!.storage && moveStorage(after),
  ];
  while (JSON.stringify(after) === JSON.stringify(before) || random.chance(0.2)) random.pick(edits)();
  return [crdOf(group, before), crdOf(group, after)];
}

/** The spec and status of an object that the version may well take. */
export function randomObject(random: Random, version: Version): object {
  const parts = Object.entries(rootOf(version).properties!).filter(([name]) =>
    random.chance(name === "spec" ? 0.95 : 0.6),
  );
  return Object.fromEntries(parts.map(([name, schema]) => [name, randomValue(random, schema)]));
}
