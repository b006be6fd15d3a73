import { basename } from "node:path";
import { EXIT, UsageError, defineCommand } from "../command.js";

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
    process.stdout.write(`${await (await import("../complete.js")).completionScript(chosen)}\n`);
    return EXIT.ok;
  },
});
