export { exec } from "./exec.js";
export { portForward } from "./port-forward.js";
export { attach, spawn } from "./remote-process.js";
