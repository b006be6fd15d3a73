// What lies between a kind's versions. Without a webhook the server only relabels an object, and prunes it to each
// version that it passes through: the one it is written in, the stored one, and the one it is read in.
import type { Kind, Model, Schema } from "../sources/model.js";
import { canonicalJson, fieldAt, fieldOf } from "../../core/index.js";
import { type Finding, major, minor, patch, type Verdict } from "./change.js";
import { serverSchemaOf } from "./pruning.js";
import { SchemaComparer } from "./schemas.js";

export interface VersionFinding extends Finding {
  version: string;
}

type Version = Pick<Kind, "version" | "schema">;

/** One side's versions of a kind. */
export interface Versions {
  model: Model;
  kinds: readonly [Kind, ...Kind[]];
}

export function compareStorage(before: Versions, after: Versions): VersionFinding[] {
  const [oldStored, newStored] = [storedVersionOf(before), storedVersionOf(after)];
  if (oldStored === undefined || newStored === undefined) return [];
  // A package does not say how it is converted, so that is taken to be the same on both sides.
  const oldWebhook = webhookOf(before.kinds[0].crd ? before : after);
  const newWebhook = webhookOf(after.kinds[0].crd ? after : before);
  const names = new Set(after.kinds[0].crdVersions ?? after.kinds.map(({ version }) => version));
  const whole = (version: string, verdict: Verdict): VersionFinding => ({ version, path: "", ...verdict });

  // A served version that goes has its own line.
  const dropped = versionsWithObjects(before, oldStored)
    .filter(
      (version) =>
        !names.has(version) && !before.kinds.some((kind) => kind.served && kind.version === version),
    )
    .map((version) => whole(version, major("version removed, though objects are stored in it", "objects")));
  const conversion = compareWebhooks(
    oldWebhook,
    newWebhook,
    (before.kinds[0].crdVersions ?? before.kinds).length,
  );
  const findings = [...dropped, ...conversion.map((verdict) => whole(newStored.version, verdict))];
  if (newWebhook !== undefined) return findings;

  const losses = (from: Version, fromSide: Versions, to: Version, toSide: Versions): Finding[] =>
    new SchemaComparer(fromSide.model, toSide.model)
      .compare(schemaOf(from, fromSide), schemaOf(to, toSide))
      .filter((finding) => isLoss(finding) || finding.aspect === "default");
  const describe = (version: string, where: string, finding: Finding): VersionFinding => ({
    ...finding,
    version,
    message: `differs ${where}, and nothing converts it: ${finding.message}`,
  });

  const writers = new Map(
    [oldStored, ...before.kinds.filter(({ served }) => served)].map((one) => [one.version, one]),
  );
  for (const [version, writer] of writers) {
    const successor = after.kinds.find((kind) => kind.version === version);
    if (version === newStored.version || (version !== oldStored.version && !successor?.served)) continue;
    const now = losses(writer, before, newStored, after);
    if (now.length === 0) continue;
    // What was lost before is no change, and a change to the version itself has its own line.
    const told = new Set(
      [
        ...(oldWebhook === undefined ? losses(writer, before, oldStored, before) : []),
        ...(successor ? losses(writer, before, successor, after) : []),
      ].map(keyOf),
    );
    for (const loss of now.filter((finding) => !told.has(keyOf(finding))))
      findings.push(describe(version, `in the stored ${newStored.version}`, loss));
  }

  // kubectl and the garbage collector write through the newest version unasked. `kgen crd` checks a package's.
  for (const reader of after.kinds.filter(({ served, crd }) => served && crd)) {
    const isNew =
      oldWebhook !== undefined ||
      !before.kinds.some((kind) => kind.served && kind.version === reader.version);
    if (!isNew || reader.version === newStored.version || reader.version === oldStored.version) continue;
    for (const loss of losses(oldStored, before, reader, after).filter(isLoss))
      findings.push(describe(reader.version, `from the stored ${oldStored.version}`, loss));
  }
  return findings;
}

/** No client sees such a version, but objects may still be stored in it. */
export function compareUnserved(findings: readonly Finding[]): Finding[] {
  const grave = findings.filter((finding) => isLoss(finding) || finding.aspect === "default");
  return grave.length > 0 || findings.length === 0
    ? grave
    : [{ path: "", ...patch("unserved version changed") }];
}

/** Whether a change to a schema takes something from an object that is only pruned to it, and never validated. */
function isLoss({ aspect, breaks }: Finding): boolean {
  return breaks.includes("objects") && ["field", "open", "type", "nullable"].includes(aspect ?? "");
}

function keyOf({ path, message }: Finding): string {
  return `${path} ${message}`;
}

function schemaOf({ schema }: Version, { kinds }: Versions): Schema {
  return serverSchemaOf({ schema, crd: kinds[0].crd });
}

/** Undefined where Kubernetes converts, or the source does not say. */
function storedVersionOf({ kinds }: Versions): Version | undefined {
  const [{ crd, builtin }] = kinds;
  const stored = kinds.length === 1 ? kinds : kinds.filter(({ storage }) => storage);
  return crd?.stored ?? (stored.length === 1 && !builtin ? stored[0] : undefined);
}

/** Only a cluster's CRD tells of the versions that were once the stored one. */
function versionsWithObjects({ kinds }: Versions, stored: Version): string[] {
  const listed = fieldAt(kinds[0].crd?.document, ["status", "storedVersions"]);
  return [...new Set([stored.version, ...(Array.isArray(listed) ? listed.map(String) : [])])];
}

/** How the server calls the conversion webhook, the same for v1 and v1beta1. Undefined if there is none. */
function webhookOf({ kinds }: Versions): string | undefined {
  const conversion = fieldAt(kinds[0].crd?.document, ["spec", "conversion"]);
  const strategy = fieldOf(conversion, "strategy") ?? "None";
  if (strategy === "None") return undefined;
  const webhook = fieldOf(conversion, "webhook") ?? conversion;
  const client = fieldOf(webhook, "clientConfig") ?? fieldOf(webhook, "webhookClientConfig");
  const service = (key: string): unknown => fieldAt(client, ["service", key]);
  const reviewVersions = fieldOf(webhook, "conversionReviewVersions");
  return canonicalJson([
    strategy,
    fieldOf(client, "url"),
    [service("namespace"), service("name"), service("path") ?? "/", service("port") ?? 443],
    // The server sends the first that it knows.
    (Array.isArray(reviewVersions) ? reviewVersions : ["v1beta1"]).find(
      (one) => one === "v1" || one === "v1beta1",
    ),
  ]);
}

function compareWebhooks(before: string | undefined, after: string | undefined, versions: number): Verdict[] {
  if (before === after) return [];
  if (before === undefined) return [minor("conversion webhook added")];
  const message = `conversion webhook ${after === undefined ? "removed" : "is called in another way"}`;
  // With one version it was never called.
  return [versions === 1 ? patch(message) : major(`${message}, and kgen cannot tell what it did`)];
}
