// Each export must return a promise: hack/link-libraries.js makes Node load this module on first use.
export { exec } from "./exec.js";
export { portForward } from "./port-forward.js";
export { attach, spawn } from "./remote-process.js";
