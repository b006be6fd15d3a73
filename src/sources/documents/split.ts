export { countLines } from "../../runtime/text.js";
export { splitDocuments } from "../../runtime/yaml/split.js";
