// A later run must know a plugin's files as kgen's, whatever their language.
import { compareText } from "../../core/index.js";
import type { GeneratedFile } from "../emit/options.js";
import { FILE_LIST, type HeaderOptions, markerText, renderHeader, syntaxOf } from "./header.js";

const JSON_SCHEMA = /^\{(\s*)"\$schema":\s*"https?:\/\/json-schema\.org\//;

/** Gives each file a header. Those that cannot hold one are named in a further file. */
export function markPluginFiles(files: readonly GeneratedFile[], options: HeaderOptions): GeneratedFile[] {
  const listed: string[] = [];
  const marked = files.map((file) => {
    const text = withHeader(file, options);
    if (text === undefined) listed.push(`./${file.path}\n`);
    return { ...file, text: text ?? file.text };
  });
  if (listed.length === 0) return marked;
  return [
    { path: FILE_LIST, text: renderHeader("yaml", options) + listed.sort(compareText).join("") },
    ...marked,
  ];
}

function withHeader({ path, text }: GeneratedFile, options: HeaderOptions): string | undefined {
  const indent = path.endsWith(".json") ? JSON_SCHEMA.exec(text)?.[1] : undefined;
  if (indent !== undefined && !text.includes('"$comment":')) {
    const licence = options.licence?.trim().replaceAll("\r\n", "\n");
    const comment = `${licence ? `${licence}\n\n` : ""}${markerText(options)}`;
    return `{${indent}"$comment": ${JSON.stringify(comment)},${text.slice(1)}`;
  }
  const syntax = syntaxOf(path);
  // A shebang and front matter work only on the first line.
  if (
    syntax === undefined ||
    text.startsWith("#!") ||
    (syntax === "markdown" && /^(?:---|\+\+\+)/.test(text))
  )
    return undefined;
  return `${renderHeader(syntax, options)}\n${text}`;
}
