export { mergePatch } from "../../../runtime/merge-patch.js";
