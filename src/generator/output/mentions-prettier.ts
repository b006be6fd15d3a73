import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { projectFolders } from "../common/paths.js";

/** Whether prettier is worth asking for a folder's configuration: importing it takes longer than a small run. */
export function mentionsPrettier(output: string): boolean {
  return [...projectFolders(output)].some((folder) => {
    try {
      return readdirSync(folder).some((name) =>
        (/^package\.(?:json|yaml)$/.test(name) ? readFileSync(join(folder, name)) : name).includes(
          "prettier",
        ),
      );
    } catch {
      return false;
    }
  });
}
