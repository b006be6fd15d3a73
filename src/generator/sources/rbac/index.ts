import type { Diagnostics } from "../../common/diagnostics.js";
import type { Permission } from "./rules.js";
import { type CodeMarker, scanMarkers, type ScanRequest } from "../code/scan.js";
import { parseRbacMarker, RBAC_MARKER } from "./marker.js";

export interface Permissions {
  permissions: Permission[];
  watchPaths: string[];
}

/** Collects the `+kubebuilder:rbac` markers of TypeScript, JavaScript and Go files. */
export async function readPermissions(request: ScanRequest, diagnostics: Diagnostics): Promise<Permissions> {
  const { markers, watchPaths } = await scanMarkers(request, diagnostics);
  const permissions = markers.flatMap((marker) => permissionsIn(marker, diagnostics));
  if (permissions.length === 0 && !diagnostics.hasErrors) {
    diagnostics.error({
      message: `found no ${RBAC_MARKER} marker in ${request.inputs.join(", ")}`,
      fix: `add a comment such as // ${RBAC_MARKER}:groups=apps,resources=deployments,verbs=get;list;watch`,
    });
  }
  return { permissions, watchPaths };
}

function permissionsIn({ name, text, location }: CodeMarker, diagnostics: Diagnostics): Permission[] {
  if (name !== "rbac") {
    if (name !== "webhook" && hasRbacArguments(text)) {
      diagnostics.error({
        location,
        message: `unknown marker +kubebuilder:${name}`,
        fix: `did you mean ${RBAC_MARKER}?`,
      });
    }
    return [];
  }
  const { permission, error, warnings = [] } = parseRbacMarker(text);
  if (error !== undefined) diagnostics.error({ ...error, location });
  for (const warning of warnings) diagnostics.warn({ ...warning, location });
  return permission === undefined ? [] : [permission];
}

/** A webhook's marker has groups, resources and verbs too, but also says whether it mutates. */
function hasRbacArguments(text: string): boolean {
  return (
    /^\+kubebuilder:\w*:(?:groups|resources|urls|verbs)=/.test(text) &&
    text.includes("verbs=") &&
    !text.includes("mutating=")
  );
}
