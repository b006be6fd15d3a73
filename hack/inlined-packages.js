// Which dependencies the build copies into dist, and their licences. The rest are imported from node_modules.
import { readdirSync, readFileSync } from "node:fs";

const root = new URL("..", import.meta.url);
const { dependencies } = JSON.parse(readFileSync(new URL("package.json", root), "utf8"));

/** hack/trim-packages.js copies a part of each. */
const TRIMMED = ["@exodus/bytes", "js-yaml"];
/** Every run loads these, and Node is slow to find and link the many modules of each. */
export const INLINED_IN_COMMAND = ["@cfworker/json-schema", "yargs-parser"];
/** What the libraries import that comes only as ES modules. */
export const WITHOUT_COMMONJS = ["@marcbachmann/cel-js"];

export function externalBut(inlined) {
  return Object.keys(dependencies).filter((name) => !inlined.includes(name));
}

export function licences() {
  const notices = [...TRIMMED, ...INLINED_IN_COMMAND, ...WITHOUT_COMMONJS].map((name) => {
    const folder = new URL(`node_modules/${name}/`, root);
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    const { license, author } = JSON.parse(readFileSync(new URL("package.json", folder), "utf8"));
    const text = file
      ? readFileSync(new URL(file, folder), "utf8")
      : `${license}, by ${author?.name ?? author}`;
    return `${name}\n\n${text.trim()}\n`;
  });
  return notices.join(`\n${"-".repeat(80)}\n\n`);
}
