export type { Comparison } from "./comparison.js";
export type { SuiteOptions } from "./main.js";
export { measureProcess, median, type ProcessCost, takeTurns } from "./measure.js";
export { buildGoPeer, cacheFolder, installNodePeers, recentNode, ROOT } from "./tools.js";
