import type { RbacTarget } from "../config/config.js";
import { emitRbac } from "../emit/rbac.js";
import { renderHeader } from "../output/header.js";
import { readPermissions } from "../sources/rbac/index.js";
import type { Generator } from "./generator.js";

export const rbacGenerator: Generator<RbacTarget> = {
  async produce(
    { inputs, roleName = "manager-role", serviceAccount: account },
    { base, cwd, licence, diagnostics },
  ) {
    const { permissions, watchPaths } = await readPermissions({ inputs, base, cwd }, diagnostics);
    const header = renderHeader("yaml", { generator: "rbac", licence });
    const [namespace, name] = account?.split("/") ?? [];
    const serviceAccount = namespace && name ? { namespace, name } : undefined;
    const files = emitRbac(permissions, { header, roleName, serviceAccount });
    return { files, watchPaths, kinds: [], skipped: new Map() };
  },
};
