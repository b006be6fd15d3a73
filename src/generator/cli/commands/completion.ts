import { basename } from "node:path";
import yargs from "yargs";
import { COMPLETION_FLAG, EXIT, UsageError, defineCommand } from "../command.js";

const SHELLS = ["bash", "zsh", "fish"];

export const completion = defineCommand({
  summary: "Print a shell completion script",
  positionals: {
    name: "shell",
    description: "bash, zsh or fish (default: that of $SHELL)",
    choices: SHELLS,
  },
  flags: {},
  examples: [
    ["source <(kgen completion bash)", "In ~/.bashrc"],
    ["source <(kgen completion zsh)", "In ~/.zshrc, after compinit"],
    ["kgen completion fish | source", "In ~/.config/fish/config.fish"],
  ],
  async run([shell]) {
    const own = basename(process.env["SHELL"] ?? "");
    const chosen = shell ?? (SHELLS.includes(own) ? own : "bash");
    if (!SHELLS.includes(chosen))
      throw new UsageError(`there is no completion for "${shell}"`, "choose bash, zsh or fish");
    process.stdout.write(`${await completionScript(chosen)}\n`);
    return EXIT.ok;
  },
});

async function completionScript(shell: string): Promise<string> {
  process.env["SHELL"] = shell;
  const parser = yargs([]).scriptName("kgen").completion("script", false);
  const script = await new Promise<string>(
    (resolve) => void parser.parse(["script"], {}, (_error, _argv, output) => resolve(output)),
  );
  return (
    script
      .replaceAll("kgen script", `kgen completion ${shell}`)
      // $SHELL is the login shell, which need not be the one that asks.
      .replace(`kgen ${COMPLETION_FLAG}`, `env SHELL=${shell} kgen ${COMPLETION_FLAG}`)
      // Most arguments are paths, and -f would keep fish from offering them.
      .replace("complete -f ", "complete ")
  );
}
