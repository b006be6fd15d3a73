// The model → CustomResourceDefinitions, named and laid out as controller-gen's.
import type { Diagnostics } from "../../common/diagnostics.js";
import type { Kind, Model, Schema } from "../../sources/model.js";
import { compareText, DNS_PART } from "../../../core/index.js";
import { caInjection, type ServiceReference } from "../../sources/webhook/webhook.js";
import type { GeneratedFile } from "../options.js";
import { type SchemaOptions, structuralSchema } from "./structural.js";
import { checkUnconvertedVersions } from "./unconverted.js";
import { toYaml } from "./yaml.js";
import type { KubernetesVersion } from "../../../schema/index.js";

export interface CrdOptions extends SchemaOptions {
  /** Starts every file. Already written as `#` comments, and ends with a newline. */
  header: string;
  /** The release that must accept the CRDs. */
  kubernetes: KubernetesVersion;
  conversion?: Conversion | undefined;
  /** Accepts served versions that differ although nothing converts them. */
  allowUnconverted?: boolean | undefined;
}

/** The webhook that converts between versions. */
export interface Conversion {
  service: ServiceReference;
  /** A kind is converted if one of its versions is here, and it has another. */
  kinds: ReadonlySet<Kind>;
  /** `namespace/name` of a cert-manager Certificate. */
  injectCaFrom?: string | undefined;
}

export function emitCrds(model: Model, options: CrdOptions, diagnostics: Diagnostics): GeneratedFile[] {
  const byKind = new Map<string, [Kind, ...Kind[]]>();
  for (const kind of model.kinds.toSorted((a, b) => compareText(a.version, b.version))) {
    const key = `${kind.group}/${kind.kind}`;
    byKind.set(key, [...(byKind.get(key) ?? []), kind] as [Kind, ...Kind[]]);
  }
  return [...byKind.values()]
    .map((versions) => {
      const [first] = versions;
      check(first, versions, diagnostics);
      const described = versions.map((kind) => ({
        kind,
        schema: structuralSchema(kind, model, options, diagnostics),
      }));
      const isConverted = versions.length > 1 && versions.some((kind) => options.conversion?.kinds.has(kind));
      if (!isConverted && options.allowUnconverted !== true) checkUnconvertedVersions(described, diagnostics);
      const entries = described.map(({ kind, schema }) =>
        versionOf(kind, kind.storage || versions.length === 1, schema),
      );
      const crd = crdOf(first, entries, isConverted ? options.conversion : undefined);
      return {
        path: `${first.group}_${first.plural}.yaml`,
        text: `${options.header}---\n${toYaml(crd)}`,
      };
    })
    .sort((a, b) => compareText(a.path, b.path));
}

function check(
  { kind, group, plural, location }: Kind,
  versions: readonly Kind[],
  diagnostics: Diagnostics,
): void {
  const fail = (message: string, fix: string): void => diagnostics.error({ message, location, fix });
  if (!new RegExp(`^${DNS_PART}(?:\\.${DNS_PART})+$`).test(group)) {
    fail(
      `the group of ${kind} is "${group}", but a CRD's is a lower-case domain with a dot`,
      "set +groupName on the package",
    );
  }
  if (!new RegExp(`^${DNS_PART}$`).test(plural)) {
    fail(
      `the plural of ${kind} is "${plural}", but a CRD's has only a-z, 0-9 and hyphens`,
      "set +kubebuilder:resource:path",
    );
  }
  const names = versions.map(({ version }) => version).join(", ");
  if (versions.length > 1 && versions.filter(({ storage }) => storage).length !== 1) {
    fail(
      `exactly one version of ${kind} (${names}) must be the stored one`,
      "mark it +kubebuilder:storageversion",
    );
  }
  if (!versions.some(({ served }) => served)) {
    fail(`no version of ${kind} (${names}) is served`, "remove +kubebuilder:unservedversion from one");
  }
}

function crdOf(first: Kind, versions: readonly object[], conversion: Conversion | undefined): object {
  const { group, kind, listKind, plural, singular, shortNames, categories, scope, crdMetadata } = first;
  const injection = conversion?.injectCaFrom && {
    annotations: { ...caInjection(conversion.injectCaFrom), ...crdMetadata?.annotations },
  };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}`, ...crdMetadata, ...injection },
    spec: {
      group,
      names: {
        kind,
        listKind,
        plural,
        singular,
        shortNames: ifAny(shortNames),
        categories: ifAny(categories),
      },
      scope,
      versions,
      conversion: conversion && {
        strategy: "Webhook",
        webhook: {
          clientConfig: { service: { ...conversion.service, path: "/convert" } },
          conversionReviewVersions: ["v1"],
        },
      },
    },
  };
}

function versionOf(kind: Kind, storage: boolean, openAPIV3Schema: Schema): object {
  const { status, scale } = kind.subresources;
  // `+genclient:method` gives a client its scale verbs, but not the paths that a CRD needs.
  const subresources = {
    ...(status === true && { status: {} }),
    ...(scale?.specReplicasPath !== undefined && { scale }),
  };
  return {
    name: kind.version,
    served: kind.served,
    storage,
    deprecated: kind.deprecated && true,
    deprecationWarning: kind.deprecated?.warning,
    schema: { openAPIV3Schema },
    subresources:
      Object.keys(subresources).length + kind.printerColumns.length > 0 ? subresources : undefined,
    additionalPrinterColumns: ifAny(kind.printerColumns),
    selectableFields: ifAny(kind.selectableFields.map((path) => ({ jsonPath: `.${path}` }))),
  };
}

function ifAny<T>(list: readonly T[]): readonly T[] | undefined {
  return list.length === 0 ? undefined : list;
}
