import { definePlugin } from "../plugin/index.js";

/** Laid out as kubeconform's `{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json`. */
export const jsonschema = definePlugin({
  name: "jsonschema",
  generate({ kinds, emit }) {
    for (const { group, version, kind, validate } of kinds) {
      // More editors read this draft than any later one.
      const schema = validate["~standard"].jsonSchema.input({ target: "draft-07" });
      // kubeconform takes the first part of `apiVersion` for the group, which in the core group is the version.
      emit(
        `${group || version}/${kind.toLowerCase()}_${version}.json`,
        `${JSON.stringify(schema, undefined, 2)}\n`,
      );
    }
  },
});
