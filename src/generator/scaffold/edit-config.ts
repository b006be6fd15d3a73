// Adds to the lists of a clientset target, and keeps every other byte of the config.
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { withPlainLines } from "../../runtime/index.js";
import { Diagnostics } from "../common/diagnostics.js";
import { displayPath } from "../common/paths.js";
import type { ClientsetTarget, Config } from "../config/config.js";
import { configIn } from "../config/load.js";
import { type Addition, textsWith } from "./config-insertions.js";

export function withAdditions(target: ClientsetTarget, additions: readonly Addition[]): ClientsetTarget {
  return additions.reduce((sum, { key, item }) => ({ ...sum, [key]: [...(sum[key] ?? []), item] }), target);
}

/** The config's new bytes. An edit counts only if the config then loads as it did, but for that one item. */
export async function editedConfig(
  { path, cwd, output }: { path: string; cwd: string; output: string },
  additions: readonly Addition[],
  diagnostics: Diagnostics,
): Promise<Buffer | undefined> {
  const file = displayPath(cwd, path);
  const load = async (text: string): Promise<Config | undefined> => {
    const document = await configIn(withPlainLines(text), path, file, new Diagnostics());
    // Each load makes a plugin's functions anew.
    return document && (JSON.parse(JSON.stringify(document.value)) as Config);
  };
  const edit = async (text: string, addition: Addition): Promise<string | undefined> => {
    const config = await load(text);
    const target = config?.clientset?.find((each) => each.output === output);
    const clientset = config?.clientset?.map((each) =>
      each === target ? withAdditions(each, [addition]) : each,
    );
    for (const edited of textsWith(text, path, addition, target?.[addition.key] !== undefined))
      if (isDeepStrictEqual(await load(edited), { ...config, clientset })) return edited;
    return undefined;
  };

  const { text: original, encode } = decode(readFileSync(path));
  let text: string | undefined = original;
  for (const addition of additions) {
    text = await edit(text, addition);
    if (text !== undefined) continue;
    const items = additions.map(({ key, item }) => `${JSON.stringify(item)} to its ${key}`).join(" and ");
    return void diagnostics.error({
      location: { file },
      message: `cannot add to the ${addition.key} of the target that writes ${output}, since the config computes or shares them`,
      fix: `add ${items} yourself, then run this command again`,
    });
  }
  return encode(text);
}

/** Keeps the byte order mark in the text, so that the file keeps its encoding. */
function decode(bytes: Buffer): { text: string; encode: (text: string) => Buffer } {
  const encoding = bytes[0] === 0xfe || bytes[0] === 0xff ? "utf16le" : "utf8";
  const ordered = (buffer: Buffer): Buffer => (bytes[0] === 0xfe ? Buffer.from(buffer).swap16() : buffer);
  return { text: ordered(bytes).toString(encoding), encode: (text) => ordered(Buffer.from(text, encoding)) };
}
