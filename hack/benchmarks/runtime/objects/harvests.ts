import { type Fields, fieldSetOf, sorted, timestamp, Values } from "./values.js";

const API_VERSION = "farm.example.com/v1";

/**
 * The record of one build, of about 2 kB. Little repeats: it has no owner, and its values, its map keys, the
 * lengths of its lists and so its field sets are all its own.
 */
export function sampleHarvest(index: number, resourceVersion: number): Fields {
  const values = new Values(1_000_000 + index);
  const created = values.below(30 * 86_400);
  const map = (least: number, most: number, prefix: string): Record<string, string> =>
    sorted(
      Object.fromEntries(values.several(least, most, () => [prefix + values.words(1), values.words(1, 3)])),
    );
  const labels = map(1, 3, "example.com/");
  const spec = {
    description: values.words(8, 30, " "),
    parameters: map(1, 5, ""),
    revision: values.hex(40),
    source: `https://git.example.com/${values.words(2, 3, "/")}`,
  };
  const progress = new Values(resourceVersion);
  const status = {
    finishedAt: timestamp(created + progress.below(7200)),
    steps: progress.several(1, 5, (step) => ({
      digest: `sha256:${progress.hex(64)}`,
      durationMs: progress.below(600_000),
      message: progress.words(3, 10, " "),
      name: `${progress.words(1)}-${step}`,
    })),
  };
  const managed = (manager: string, time: string, fields: Fields, subresource?: string): Fields => ({
    apiVersion: API_VERSION,
    fieldsType: "FieldsV1",
    fieldsV1: fieldSetOf(fields),
    manager,
    operation: "Update",
    subresource,
    time,
  });
  const metadata = {
    creationTimestamp: timestamp(created),
    generation: 1,
    labels,
    managedFields: [
      managed("trigger", timestamp(created), { metadata: { labels }, spec }),
      managed("harvester", status.finishedAt, { status }, "status"),
    ],
    name: `${values.words(2)}-${index}`,
    namespace: `namespace-${values.below(50)}`,
    resourceVersion: String(resourceVersion),
    uid: values.uid(),
  };
  return { apiVersion: API_VERSION, kind: "Harvest", metadata, spec, status };
}
