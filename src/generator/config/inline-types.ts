import { ts } from "ts-morph";
import type { Diagnostics } from "../common/diagnostics.js";
import type { TypeOverride } from "../emit/options.js";

/** An inline type is pasted into generated files, where a mistake in it would be hard to trace to the config. */
export function checkInlineTypes(
  overrides: Readonly<Record<string, TypeOverride>>,
  diagnostics: Diagnostics,
): void {
  for (const [key, override] of Object.entries(overrides)) {
    if (!("type" in override)) continue;
    const fail = (problem: string, fix: string): void =>
      diagnostics.error({ message: `the override for ${JSON.stringify(key)} ${problem}`, fix });
    const code = `type T = (${override.type.trim()});`;
    const [error] = ts.transpileModule(code, { reportDiagnostics: true }).diagnostics ?? [];
    const [first, ...others] = ts.createSourceFile("type.ts", code, ts.ScriptTarget.Latest).statements;
    const isOneType =
      others.length === 0 &&
      first &&
      ts.isTypeAliasDeclaration(first) &&
      ts.isParenthesizedTypeNode(first.type) &&
      first.end === code.length;
    if (error !== undefined || !isOneType) {
      const cause = error && `: ${ts.flattenDiagnosticMessageText(error.messageText, " ")}`;
      fail(
        `is not one TypeScript type${cause ?? ""}`,
        `write what would follow the colon of a field, such as "a" | "b"`,
      );
    } else if (ts.preProcessFile(code).importedFiles.some(({ fileName }) => fileName.startsWith("."))) {
      fail(
        "imports a file by a relative path",
        "use { import, from }, which finds the file from each generated one",
      );
    }
  }
}
