import { kubernetesMinor } from "../../support/cluster.js";

/** The fields that are blamed from one release on, and those that are before it. */
export const from = (minor: number, fields: string[], earlier: string[] = []) =>
  kubernetesMinor >= minor ? fields : earlier;
