import { sampleHarvest } from "./objects/harvests.js";
import { sampleManor } from "./objects/manors.js";
import { samplePod } from "./objects/pods.js";

export interface Workload {
  /** For the report. */
  title: string;
  apiVersion: string;
  kind: "Pod" | "Harvest" | "Manor";
  /** The object with this index, as it is at this version. */
  sample(index: number, resourceVersion: number): Record<string, unknown>;
}

export const VARIED_PODS: Workload = {
  title: "varied pods",
  apiVersion: "v1",
  kind: "Pod",
  sample: samplePod,
};

export const UNLIKE_OBJECTS: Workload = {
  title: "unlike custom objects",
  apiVersion: "farm.example.com/v1",
  kind: "Harvest",
  sample: sampleHarvest,
};

export const ALIKE_OBJECTS: Workload = {
  title: "alike custom objects",
  apiVersion: "farm.example.com/v1",
  kind: "Manor",
  sample: sampleManor,
};
