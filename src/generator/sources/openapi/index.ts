import type { Diagnostics } from "../../common/diagnostics.js";
import { apiVersionOf, parseApiVersion } from "../../../core/index.js";
import { type Kind, type Model, typesUsedBy } from "../model.js";
import {
  builtinKinds,
  builtinPackageOf,
  type KubernetesVersion,
  reachableTypes,
} from "../../../schema/index.js";
import type { Located, OpenApiDocument, ResourceList } from "./document.js";
import { documentedKind, undocumentedKind, unreadKind } from "./kinds.js";
import { resourcesOf } from "./resources.js";
import { restoreNames } from "./restore-names.js";
import { Components } from "./schemas.js";

/** Reads OpenAPI v3 documents. Discovery is optional: it adds short names, and kinds that have no document. */
export function readOpenApi(
  documents: readonly Located<OpenApiDocument>[],
  discovery: readonly Located<ResourceList>[],
  kubernetes: KubernetesVersion,
  diagnostics: Diagnostics,
): Model {
  const components = new Components(documents, diagnostics);
  const kinds = new Map<string, Kind>();
  for (const document of documents) {
    for (const resource of resourcesOf(document.value)) {
      const apiVersion = apiVersionOf(resource);
      const listed = discovery.find(({ value }) => value.groupVersion === apiVersion)?.value.resources;
      const discovered = listed?.find(({ name }) => name === resource.plural);
      const kind = documentedKind(resource, document, components, discovered);
      if (kind !== undefined) addKind(kinds, kind);
      else if (discovered === undefined) {
        const kindless = unreadKind(resource, resource.plural, {
          location: document.location,
          message: `the paths of ${resource.plural} of ${apiVersion} name no kind that has a schema`,
          fix: `give its operations and its schema an x-kubernetes-group-version-kind, or pass --exclude ${apiVersion}/${resource.plural}`,
        });
        kinds.set(`${apiVersion}/${resource.plural}`, kindless);
      }
    }
  }
  for (const list of discovery) addUndocumented(kinds, list, diagnostics);

  const types = reachableTypes([...kinds.values()].flatMap(typesUsedBy), (id) => components.namedType(id));
  restoreNames(types, kubernetes);
  for (const kind of kinds.values()) kind.schema = types.get(kind.typeId ?? "")?.schema ?? kind.schema;
  return { kinds: [...kinds.values()].map((kind) => withKnownFacts(kind, kubernetes)), types };
}

/** A document has no short names or built-in field selectors; the snapshot knows those of Kubernetes. */
function withKnownFacts(kind: Kind, kubernetes: KubernetesVersion): Kind {
  const builtin = builtinPackageOf(kind);
  const known =
    builtin &&
    [kubernetes, ...builtin.servedIn]
      .flatMap((release) => builtinKinds(builtin, release))
      .find(({ plural }) => plural === kind.plural);
  if (known === undefined) return kind;
  const { shortNames, categories } = kind;
  return {
    ...kind,
    shortNames: shortNames.length > 0 ? shortNames : known.shortNames,
    categories: categories.length > 0 ? categories : known.categories,
    selectableFields: known.selectableFields,
  };
}

/** Some aggregated APIs serve one kind at several paths, but a kind has one client. */
function addKind(kinds: Map<string, Kind>, kind: Kind): void {
  const key = `${apiVersionOf(kind)}/${kind.kind}`;
  const other = kinds.get(key) ?? kind;
  const [kept, dropped] = isBetterName(kind, other) ? [kind, other] : [other, kind];
  kinds.set(key, kept);
  if (kept.plural === dropped.plural) return;
  const resource = `${apiVersionOf(kind)}/${dropped.plural}`;
  const second = unreadKind(dropped, dropped.plural, {
    location: dropped.location,
    message: `${key} is served as both ${kept.plural} and ${dropped.plural}, and its one client would reach only ${kept.plural}`,
    fix: `pass --exclude ${resource}, and reach ${dropped.plural} through the GroupVersion client's raw requests`,
  });
  kinds.set(resource, second);
}

function isBetterName(kind: Kind, other: Kind): boolean {
  const isRegular = ({ plural, singular }: Kind): boolean => plural.startsWith(singular.slice(0, -1));
  return isRegular(kind) === isRegular(other) ? kind.plural < other.plural : isRegular(kind);
}

function addUndocumented(
  kinds: Map<string, Kind>,
  { value: { groupVersion, resources = [] }, location }: Located<ResourceList>,
  diagnostics: Diagnostics,
): void {
  const where = parseApiVersion(groupVersion);
  const missing = resources.filter(
    ({ name, kind }) => !name.includes("/") && !kinds.has(`${groupVersion}/${kind}`),
  );
  if (missing.length === 0) return;
  for (const resource of missing) addKind(kinds, undocumentedKind(where, resource, resources, location));
  diagnostics.warn({
    location,
    message: `no OpenAPI v3 schema describes ${missing.map(({ kind }) => kind).join(", ")} of ${groupVersion}, so their fields have no types`,
    fix: `generate them from their Go package, or leave them out with --exclude ${groupVersion}`,
    untyped: true,
  });
}
