// Runs before every test file. Equal YAML blocks are one object, so a stage that changed a schema would change
// others too; frozen, it throws instead.
import { BlockYamlReader } from "../../src/generator/sources/documents/block-yaml.js";

function freeze(value: unknown) {
  if (typeof value !== "object" || value === null || Object.isFrozen(value)) return;
  for (const child of Object.values(Object.freeze(value))) freeze(child);
}

const read = Reflect.get(BlockYamlReader.prototype, "read");
BlockYamlReader.prototype.read = function (text) {
  const value = read.call(this, text);
  freeze(value);
  return value;
};
