// @ts-ignore: a copy of this file must compile without js-yaml's types.
import * as jsYaml from "js-yaml";
import type { Unstructured } from "../dynamic/unstructured.js";
import { copyJson, fieldOf, isObject } from "../../core/index.js";
import { decodeText, withPlainLines } from "../text.js";
import { parseDocument } from "./document.js";
import type { Expansion } from "./limits.js";
import { itemsOf } from "./lists.js";
import type { JsYaml } from "./load.js";
import { positionFinder } from "./positions.js";
import { splitDocuments } from "./split.js";

const yaml = jsYaml as unknown as JsYaml;

export interface Item {
  value: unknown;
  /** From 1. Slow: for messages only. */
  line: () => number;
}

/**
 * The objects in YAML or JSON, read as kubectl reads them. Lists are opened and empty documents dropped. Throws a
 * `SyntaxError` that names the line and quotes no value. Bytes are UTF-8, or UTF-16 with a byte order mark.
 */
export function parseManifests(text: string | Uint8Array): Unstructured[] {
  if (typeof text !== "string" && !ArrayBuffer.isView(text)) {
    throw new TypeError("parseManifests takes a file's text or its bytes");
  }
  const name = "manifests";
  return parseItems(typeof text === "string" ? text : decodeText(text, name), name).map(({ value, line }) => {
    const missing = ["apiVersion", "kind"].filter((field) => {
      const given = fieldOf(value, field);
      return typeof given !== "string" || given === "";
    });
    // A copy, or changing what an alias repeats would change it in every place.
    if (missing.length === 0) return copyJson(value) as Unstructured;
    const fault = isObject(value) ? `the object needs ${missing.join(" and ")}` : "this is not an object";
    throw new SyntaxError(`${name}:${line()}: ${fault}`);
  });
}

/** Every document and list item that is not empty. `name` opens the message of an error. */
export function parseItems(text: string, name: string, expansion: Expansion = { added: 0 }): Item[] {
  return splitDocuments(withPlainLines(text)).flatMap((chunk) => {
    const { value: document, problem } = parseDocument(yaml, chunk.text, expansion);
    if (problem) {
      throw new SyntaxError(
        `${name}:${chunk.firstLine() + problem.line + 1}: ${problem.message}; ${problem.fix}`,
      );
    }
    return itemsOf(document)
      .filter(({ value }) => value != null)
      .map(({ value, path }) => ({
        value,
        line: () => chunk.firstLine() + positionFinder(yaml, chunk.text)(path).line + 1,
      }));
  });
}
