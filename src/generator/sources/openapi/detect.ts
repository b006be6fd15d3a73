import { isObject } from "../../../core/index.js";

/** True for an OpenAPI document, and for the discovery list that may be saved beside it. */
export function isOpenApiInput(value: unknown): boolean {
  return isObject(value) && ("openapi" in value || "swagger" in value || value.kind === "APIResourceList");
}
