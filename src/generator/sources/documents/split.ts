export { countLines, splitDocuments } from "../../../runtime/index.js";
