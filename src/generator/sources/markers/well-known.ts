// Types whose JSON form is written in code, and so cannot be read from their declarations.
import type { Schema, TypeId } from "../model.js";
import { copyJson } from "../../../core/index.js";

export const META = "k8s.io/apimachinery/pkg/apis/meta/v1";
const EXTENSIONS = "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions";
/** From Kubernetes 1.38, the versioned types are in a module of their own. */
const EXTENSIONS_API = "k8s.io/apiextensions-api/pkg/apis/apiextensions";

export const TYPE_META: TypeId = `${META}.TypeMeta`;
export const LIST_META: TypeId = `${META}.ListMeta`;
export const STATUS: TypeId = `${META}.Status`;

const STRING: Schema = { type: "string" };
const DATE_TIME: Schema = { type: "string", format: "date-time" };
const ANY: Schema = { "x-kubernetes-preserve-unknown-fields": true };
const ANY_OBJECT: Schema = { type: "object", ...ANY };
const INT_OR_STRING: Schema = {
  anyOf: [{ type: "integer" }, { type: "string" }],
  "x-kubernetes-int-or-string": true,
};

const DECIMAL = String.raw`(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))`;

const TYPES: Record<TypeId, Schema> = {
  [`${META}.Time`]: DATE_TIME,
  [`${META}.MicroTime`]: DATE_TIME,
  [`${META}.Duration`]: STRING,
  [`${META}.FieldsV1`]: ANY_OBJECT,
  [`${META}/unstructured.Unstructured`]: ANY_OBJECT,
  "k8s.io/apimachinery/pkg/api/resource.Quantity": {
    ...INT_OR_STRING,
    pattern: `^${DECIMAL}(([KMGTPE]i)|[numkMGTPE]|([eE]${DECIMAL}))?$`,
  },
  "k8s.io/apimachinery/pkg/util/intstr.IntOrString": INT_OR_STRING,
  "k8s.io/apimachinery/pkg/runtime.RawExtension": ANY_OBJECT,
  "k8s.io/apimachinery/pkg/runtime.Object": ANY_OBJECT,
  "k8s.io/apimachinery/pkg/runtime.TypeMeta": {
    type: "object",
    properties: { apiVersion: STRING, kind: STRING },
  },
  [`${EXTENSIONS}.JSON`]: ANY,
  // Generic, so the snapshot cannot hold it.
  "k8s.io/apimachinery/pkg/util/sets.Set": { type: "object", additionalProperties: { type: "object" } },
  ...Object.fromEntries(
    ["JSON", "JSONSchemaPropsOrArray", "JSONSchemaPropsOrBool", "JSONSchemaPropsOrStringArray"].flatMap(
      (name) =>
        [EXTENSIONS, EXTENSIONS_API].flatMap((home) =>
          ["v1", "v1beta1"].map((version) => [`${home}/${version}.${name}`, ANY]),
        ),
    ),
  ),

  "time.Time": DATE_TIME,
  "time.Duration": { type: "integer", format: "int64" },
  "time.Month": { type: "integer" },
  "time.Weekday": { type: "integer" },
  "encoding/json.RawMessage": ANY,
  "encoding/json.Number": { type: "number" },
  "math/big.Int": { type: "integer" },
  "io/fs.FileMode": { type: "integer", format: "int32" },
  "os.FileMode": { type: "integer", format: "int32" },
  "log/slog.Level": STRING,
  "regexp.Regexp": STRING,
  "net.IP": STRING,
  "net/netip.Addr": STRING,
  "net/netip.AddrPort": STRING,
  "net/netip.Prefix": STRING,
  "net/http.Header": { type: "object", additionalProperties: { type: "array", items: STRING } },
  "net/url.Values": { type: "object", additionalProperties: { type: "array", items: STRING } },
};

export function wellKnownSchema(id: TypeId): Schema | undefined {
  return Object.hasOwn(TYPES, id) ? copyJson(TYPES[id]) : undefined;
}

/** True if a struct that embeds this type inherits a marshalling method from it. */
export function wellKnownMarshals(id: TypeId): boolean {
  return (
    Object.hasOwn(TYPES, id) &&
    !/^time\.(?!Time)|FileMode|Header|Values|Number|\.(?:Object|Set|TypeMeta)$/.test(id)
  );
}

/** True for the packages that declare Kubernetes' own types. */
export function isBuiltinPackage(path: string): boolean {
  return /^k8s\.io\/(?:api|apimachinery|apiextensions-api(?:server)?|kube-aggregator)\//.test(path);
}
