import { sleep, systemClock } from "../../clock.js";
import { messageOf } from "../errors.js";
import { builtin, readText } from "../node/builtins.js";
import type { Section } from "./kubeconfig-file.js";

const LOCK_ATTEMPTS = 20;
const LOCK_RETRY_MS = 50;

/**
 * Gives fields that have a value a new one, and leaves every other character of the file alone. A failure is only a
 * warning, since a pod's kubeconfig is often read-only and the new values still serve this process.
 */
export async function replaceInKubeconfig(
  section: Section,
  values: Record<string, string | undefined>,
): Promise<void> {
  const fs = builtin("node:fs");
  const { file } = section;
  try {
    const lock = await takeLock(file);
    try {
      let text = readText(file, "kubeconfig");
      for (const [key, value] of Object.entries(values)) {
        const old = section.text(key);
        if (!old || !value || old === value) continue;
        const field = new RegExp(
          `(${key}["']?\\s*:\\s*)(["']?)${old.replace(/\W/g, "\\$&")}\\2(?![^\\s,}])`,
          "g",
        );
        if (!field.test(text)) throw section.error(key, "is not written as a plain value");
        text = text.replace(field, (_, label: string) => label + JSON.stringify(value));
      }
      // In place, as kubectl does: that keeps links and permissions, and Windows cannot rename over an open file.
      fs.writeFileSync(file, text);
    } finally {
      fs.rmSync(lock, { force: true });
    }
  } catch (error) {
    console.warn(`kgen: cannot store the new oidc tokens in ${file}: ${messageOf(error)}`);
  }
}

/** kubectl's own lock, which it holds only while it writes. */
async function takeLock(file: string): Promise<string> {
  const lock = `${file}.lock`;
  for (let attempt = 1; ; attempt++) {
    try {
      builtin("node:fs").writeFileSync(lock, "", { flag: "wx" });
      return lock;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST" || attempt === LOCK_ATTEMPTS) throw error;
    }
    await sleep(systemClock, LOCK_RETRY_MS);
  }
}
