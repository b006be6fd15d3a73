import { Diagnostics } from "../common/diagnostics.js";
import { selectJobs } from "../config/jobs.js";
import { type Run, runJobs, type RunOptions } from "./run-jobs.js";

/** Reports what is wrong in its result instead of throwing. */
export async function run(options: RunOptions): Promise<Run> {
  const diagnostics = new Diagnostics();
  const { jobs, all = [], configFile } = await selectJobs(options, diagnostics);
  if (configFile === undefined) return runJobs(jobs, options, diagnostics);
  const { runLocked } = await import("./locked-run.js");
  return runLocked({ jobs, all, configFile }, options, diagnostics);
}
