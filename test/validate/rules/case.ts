import { kubernetesMinor } from "../../support/cluster.js";

/** An object, then every field that kgen blames: none if a server takes it. */
export type Case = [title: string, object: any, ...fields: string[]];

export const manifest = (apiVersion: string, kind: string, fields: object) => ({
  apiVersion,
  kind,
  ...fields,
});

/** The fields that are blamed from one release on, and those that are before it. */
export const from = (minor: number, fields: string[], earlier: string[] = []) =>
  kubernetesMinor >= minor ? fields : earlier;
