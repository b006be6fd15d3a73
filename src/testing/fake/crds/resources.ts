import type { KindDescriptor } from "../../../core/index.js";
import { type Crd, shapeOf } from "../../../schema/index.js";
import type { ApiObject } from "../objects.js";
import { Resource } from "../resource.js";

/** One for each version of an established CRD, served or not. */
export function resourcesOfCrd(crd: ApiObject): Resource[] {
  const { spec, status } = crd as Crd;
  const { group, scope, conversion } = spec;
  const {
    kind,
    plural,
    singular = "",
    listKind = "",
    shortNames = [],
    categories = [],
  } = status.acceptedNames;
  const versions = spec.versions ?? [];
  const storageVersion = `${group}/${versions.find(({ storage }) => storage)?.name}`;
  return versions.map((version) => {
    const { name, subresources: { status: hasStatus, scale } = {}, selectableFields = [] } = version;
    const descriptor: KindDescriptor = {
      apiVersion: `${group}/${name}`,
      group,
      version: name,
      scope,
      kind,
      plural,
      singular,
      listKind,
      shortNames,
      categories,
      subresources: { ...(hasStatus && { status: true }), ...(scale && { scale }) },
      printerColumns: version.additionalPrinterColumns ?? [],
      selectableFields: selectableFields.map(({ jsonPath }) => jsonPath.replace(/^\./, "")),
    };
    const definition = { isServed: version.served, storageVersion, conversion: conversion.strategy };
    return new Resource({ descriptor, shape: () => shapeOf(version) }, definition);
  });
}
