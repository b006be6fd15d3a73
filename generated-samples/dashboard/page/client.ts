import { clientFor, createFetchTransport } from "kgen/runtime";
import { Manor } from "../gen/farm.example.com/v1/index.js";
import { API_PREFIX, NAMESPACE } from "../settings.js";

/** It has no token. The page's server adds one. */
export const transport = createFetchTransport({ server: API_PREFIX, fieldManager: "dashboard" });

export const manors = clientFor(transport, Manor, NAMESPACE);
