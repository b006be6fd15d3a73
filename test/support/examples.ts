import { valueLiteral } from "../../src/generator/emit/literals.js";

export interface Example {
  apiVersion: string;
  kind: string;
}

/** A statement that compiles only if the object is a valid manifest of its kind. It needs `Kinds` in scope. */
export function typedAssignment(name: string, object: Example): string {
  const type = `Kinds[${JSON.stringify(object.apiVersion)}][${JSON.stringify(object.kind)}]`;
  return `export const ${name}: ${type} = ${valueLiteral(object)};\n`;
}
