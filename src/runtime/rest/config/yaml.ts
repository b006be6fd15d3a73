interface Yaml {
  CORE_SCHEMA: { extend(types: { implicit: unknown[] }): unknown };
  types: { merge: unknown };
  loadAll(text: string, iterator: null, options: { schema: unknown; json: boolean }): unknown[];
}

/** The documents of JSON or YAML, less the empty ones. An error quotes the text, so it must not be shown. */
export async function parseYaml(text: string): Promise<unknown[]> {
  try {
    // Spares JSON the loading of the YAML parser.
    return [JSON.parse(text)];
  } catch {
    // @ts-ignore: a copy of this file must compile without js-yaml's types.
    const yaml = (await import("js-yaml")) as unknown as Yaml;
    const schema = yaml.CORE_SCHEMA.extend({ implicit: [yaml.types.merge] });
    return yaml.loadAll(text, null, { schema, json: true }).filter((document) => document !== null);
  }
}
