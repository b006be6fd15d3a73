import { styleText } from "node:util";

// oxlint-disable-next-line no-control-regex
const CONTROL = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f]/g;

export type Paint = (style: "red" | "green" | "yellow" | "cyan" | "bold" | "dim", text: string) => string;

type Terminal = Pick<Partial<NodeJS.WriteStream>, "isTTY">;

export function isInteractive(stream: Terminal, env = process.env): boolean {
  return stream.isTTY === true && env["TERM"] !== "dumb";
}

/** Follows no-color.org and force-color.org; NO_COLOR wins. */
export function painterFor(stream: Terminal, env = process.env): Paint {
  const forced = env["FORCE_COLOR"];
  const wanted = forced ? forced !== "0" && forced !== "false" : isInteractive(stream, env);
  if (env["NO_COLOR"] || !wanted) return (_, text) => text;
  return (style, text) => styleText(style, text, { validateStream: false });
}

/** Names and messages quote the inputs, which must not get to drive the terminal. */
export function printable(text: string): string {
  return text.replaceAll(
    CONTROL,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}
