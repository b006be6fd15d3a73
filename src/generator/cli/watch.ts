import { resolve } from "node:path";
import { importsOf } from "../config/imports.js";
import type { Run } from "../generate/run-jobs.js";
import { Changes } from "./changes.js";
import { EXIT } from "./command.js";
import { printDiagnostics } from "./report.js";

/** Runs, and again after every change, until a signal comes. Errors in the inputs do not end it. */
export async function watchAndRun(
  runOnce: () => Promise<Run>,
  { announce }: { announce: boolean },
): Promise<number> {
  let exitCode: number = EXIT.ok;
  // To go on would leave the output stale after a change that nobody saw.
  const changes = new Changes((error) => {
    if (exitCode === EXIT.ok) {
      const message = `cannot watch: ${error instanceof Error ? error.message : String(error)}`;
      printDiagnostics([
        { severity: "error", message, fix: "set CHOKIDAR_USEPOLLING=1 to poll for changes" },
      ]);
    }
    exitCode = EXIT.failed;
    changes.stop();
  });
  process.once("SIGINT", () => changes.stop());
  process.once("SIGTERM", () => changes.stop());
  try {
    for (;;) {
      const started = Date.now();
      const run = await runOnce();
      const imports = run.configFile === undefined ? [] : await importsOf(run.configFile);
      // A failed run may not have got as far as some of the inputs.
      await changes.follow([...(run.failed ? changes.paths : []), ...run.watchPaths, ...imports], started);
      if (changes.paths.length === 0) {
        const message = "no input is a local file, so there is nothing to watch";
        if (!run.failed) printDiagnostics([{ severity: "error", message }]);
        return EXIT.failed;
      }
      if (announce && exitCode === EXIT.ok)
        process.stdout.write("Watching for changes. Press Ctrl-C to stop.\n");
      if (!(await changes.next(generatedFiles(run)))) return exitCode;
    }
  } finally {
    await changes.close();
  }
}

/** An output may lie inside an input folder, and writing it is no reason to run again. */
function generatedFiles({ targets }: Run): Set<string> {
  return new Set(
    targets.flatMap(({ output, missing, stale, extra, unchanged }) =>
      [...missing, ...stale, ...extra, ...unchanged].map((path) => resolve(output, path)),
    ),
  );
}
