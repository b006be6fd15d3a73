import { describe, expect, test } from "vitest";
import { apiFile, go, kind, read, readFiles, readSpec } from "./support.js";

const marked = (markers: string, type: string) =>
  `${markers
    .split(" ")
    .map((marker) => `// +${marker}`)
    .join("\n")}\n${type}`;
const STATUS = 'Status string ´json:"status"´';
const SCALE = "subresource=scale,result=k8s.io/api/autoscaling/v1.Scale";

describe("client-gen's tags", () => {
  test.each([
    ["", { scope: "Namespaced", plural: "indexes", subresources: { status: true }, verbs: undefined }],
    ["genclient:nonNamespaced resourceName=idx", { scope: "Cluster", plural: "idx" }],
    ["genclient:noStatus", { subresources: {}, verbs: undefined }],
    ["genclient:noVerbs", { verbs: [] }],
    ["genclient:readonly genclient:onlyVerbs=create", { verbs: ["create", "get", "list", "watch"] }],
    ["genclient:onlyVerbs=get,updateStatus", { verbs: ["get", "updateStatus"] }],
    [
      "genclient:skipVerbs=create,update,patch,apply,watch,applyStatus",
      { verbs: ["get", "list", "delete", "deleteCollection", "updateStatus"] },
    ],
    [
      `genclient:onlyVerbs=get genclient:method=GetScale,verb=get,${SCALE}`,
      { subresources: { status: true, scale: {} }, verbs: ["get", "getScale"], methods: undefined },
    ],
    ["kubebuilder:object:root=true", { plural: "indices" }],
  ])("+genclient %s", async (markers, expected) => {
    const { model, messages } = await read(marked(`genclient ${markers}`.trim(), kind("Index", STATUS)));
    expect(messages).toEqual([]);
    const [found] = model.kinds;
    expect(Object.fromEntries(Object.keys(expected).map((key) => [key, Reflect.get(found!, key)]))).toEqual(
      expected,
    );
  });

  test.each([
    ["GetScale,verb=get,subresource=scale,result=Herd", { result: { type: "example.com/m/api/v1.Herd" } }],
    [
      "UpdateScale,verb=update,subresource=scale,input=Herd",
      { input: { type: "example.com/m/api/v1.Herd" } },
    ],
    ["UpdateScale,verb=patch,subresource=scale", { verb: "patch" }],
  ])("the method %s is not taken for the standard one", async (method, expected) => {
    const { model } = await read(
      `${marked(`genclient genclient:method=${method}`, kind("A"))}\ntype Herd struct{}`,
    );
    expect(model.kinds[0]?.methods).toMatchObject([expected]);
  });

  test("a method names its bodies", async () => {
    const method =
      "genclient:method=CreateToken,verb=create,subresource=token,input=k8s.io/api/authentication/v1.TokenRequest,result=Reply";
    const { model } = await read(`${marked(`genclient ${method}`, kind("A"))}\ntype Reply struct{}`);
    expect(model.kinds[0]?.methods).toEqual([
      {
        name: "createToken",
        verb: "create",
        subresource: "token",
        input: {
          type: "k8s.io/api/authentication/v1.TokenRequest",
          typeMeta: { apiVersion: "authentication.k8s.io/v1", kind: "TokenRequest" },
        },
        result: { type: "example.com/m/api/v1.Reply" },
      },
    ]);
  });

  test("beside a tagged kind, an object needs a marker to get a client, but not to get a CRD", async () => {
    const body = [
      marked("genclient", kind("A")),
      kind("B"),
      marked("kubebuilder:object:root=true", kind("C")),
    ].join("\n");
    expect((await read(body)).model.kinds.map((found) => found.kind)).toEqual(["A", "C"]);
    expect((await read(body, { purpose: "crds" })).model.kinds.map((found) => found.kind)).toEqual([
      "A",
      "B",
      "C",
    ]);
  });
});

describe("group and version", () => {
  const types = go(`package types\nimport metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"\n${kind("A")}`);

  test("come from the code when no marker gives them", async () => {
    const { model, messages } = await readFiles({
      "names/names.go": 'package names\nconst Domain = "example.com"',
      "api/types/types.go": types,
      "api/types/register.go": `package types
        import ("k8s.io/apimachinery/pkg/runtime/schema"; "example.com/m/names")
        const version = "v2beta1"
        var (SchemeGroupVersion = schema.GroupVersion{Version: version, Group: "zoo." + names.Domain})`,
    });
    expect(messages).toEqual([]);
    expect(model.kinds).toMatchObject([{ group: "zoo.example.com", version: "v2beta1" }]);
  });

  test("fall back on the folders, with a warning", async () => {
    const { model, messages } = await readFiles({ "api/zoo/v1/types.go": types });
    expect(model.kinds).toMatchObject([{ group: "zoo", version: "v1" }]);
    expect(messages).toEqual([expect.stringContaining("states no group")]);
  });

  test("a package with no version is an error only if there is nothing else", async () => {
    expect((await readFiles({ "api/types.go": types })).messages).toEqual([
      expect.stringContaining("no version"),
    ]);
    expect((await readFiles({ "api/types.go": types, "api/v1/a.go": apiFile(kind("A")) })).messages).toEqual(
      [],
    );
  });

  test("versions share names and scope, whatever the order of the inputs", async () => {
    const files = {
      "api/v1/a.go": apiFile(kind("A")),
      "api/v2/a.go": apiFile(
        marked("kubebuilder:storageversion kubebuilder:resource:path=many,scope=Cluster", kind("A")),
        "",
        "v2",
      ),
    };
    const { model } = await readFiles(files, {}, ["api/v2", "api/v1"]);
    expect(model.kinds).toMatchObject([
      { version: "v1", plural: "many", scope: "Cluster", storage: false },
      { version: "v2", plural: "many", scope: "Cluster", storage: true },
    ]);
    expect((await readFiles(files, {}, ["api/v1", "api/v2", "api/..."])).model).toEqual(model);
  });
});

describe("mistakes", () => {
  test.each([
    ["genclinet", "did you mean +genclient?"],
    ["genclient:nonnamespaced", "did you mean +genclient:nonNamespaced?"],
    ["kubebuilder:subresource:stauts", "did you mean +kubebuilder:subresource:status?"],
    ["kubebuidler:resource:path=x", "did you mean +kubebuilder:resource?"],
    ["kubebuilder:resource:shortNames=x", "did you mean shortName?"],
    ["kubebuilder:validation:Minimun=1", "did you mean +kubebuilder:validation:Minimum=…?"],
    ["kubebuilder:validation:default=1", "did you mean +kubebuilder:default=…?"],
    ["listtype=map", "did you mean +listType=…?"],
    ["kubebuilder:frobnicate", "see docs/markers.md"],
    ["optional", "directly above a field"],
  ])("+%s is an error, unless ignored markers are allowed", async (marker, fix) => {
    const { messages } = await read(marked(marker, kind("A")));
    expect(messages).toEqual([
      expect.stringMatching(/^api\/v1\/types.go:5: error: .*--allow-ignored-markers/s),
    ]);
    expect(messages[0]).toContain(fix);
    const allowed = await read(marked(marker, kind("A")), { allowIgnoredMarkers: true });
    expect(allowed.messages).toEqual([expect.stringMatching(/^api\/v1\/types.go:5: warning: /)]);
  });

  test("other tools' markers, and prose, pass in silence", async () => {
    const markers = `kubebuilder:rbac:groups=a,verbs=get kubebuilder:webhook:path=/x kubebuilder:scaffold:imports
      kubebuilder:object:generate=false kubebuilder:ac:generate=true k8s:openapi-gen=true k8s:conversion-gen=x k8s:minItems=1
      k8s:minLength=1 k8s:maxLength=1 k8s:prerelease-lifecycle-gen:introduced=1.2 protobuf.options.marshal=false union
      operator-sdk:csv:customresourcedefinitions:type=spec featureGate=X k8s:immutable openshift:enable:FeatureGate=X kubebuilder:altName=x notImplementedHide genreconciler crossplane:generate:reference:type=X 1 build`;
    expect((await read(marked(markers.split(/\s+/).join(" "), kind("A")))).messages).toEqual([]);
  });

  test.each([
    [
      "genclient:nonNamespaced kubebuilder:resource:scope=Namespaced",
      "contradicts +kubebuilder:resource:scope=Namespaced on line 7",
    ],
    ["resourceName=a kubebuilder:resource:path=b", "+resourceName=a contradicts"],
    ["genclient:noVerbs genclient:onlyVerbs=get", "contradicts +genclient:noVerbs"],
    ["genclient:skipVerbs=get genclient:onlyVerbs=get", "contradicts +genclient:skipVerbs"],
    ["genclient:skipVerbs=wacth", "did you mean watch?"],
    ["genclient=true", "takes no value"],
    ["genclient:method=Get,verb=delete", "verb must be one of"],
    ["genclient:method=Peek,verb=get,input=A", "takes no input"],
    ["genclient:method=Then,verb=get", "needs the name then"],
    [
      "genclient:method=Peek,verb=get genclient:method=Peek,verb=list",
      "contradicts +genclient:method=Peek,verb=get",
    ],
    ["kubebuilder:resource:scope=cluster", "scope must be one of Namespaced, Cluster"],
    ["kubebuilder:printcolumn:name=A,type=string", "needs the argument JSONPath"],
    ["kubebuilder:validation:ExactlyOneOf=status", "which is required"],
    ["nonNamespaced=true", "write +genclient:nonNamespaced"],
  ])("+%s is an error", async (markers, text) => {
    const { messages } = await read(marked(`genclient ${markers}`, kind("A", STATUS)));
    expect(messages).toEqual([expect.stringMatching(/^api\/v1\/types.go:\d: error: /)]);
    expect(messages[0]).toContain(text);
  });

  test.each([
    "kubebuilder:validation:Minimum=2 kubebuilder:validation:Maximum=1",
    "kubebuilder:default=1 kubebuilder:default=2",
  ])("+%s contradict each other on a field", async (markers) => {
    expect((await readSpec(marked(markers, "F int"))).messages).toEqual([
      expect.stringMatching(/error: .* contradicts /),
    ]);
  });

  test.each([
    ["required optional", undefined],
    ["optional required", undefined],
    ["k8s:required optional", undefined],
    ["kubebuilder:validation:Required kubebuilder:validation:Optional", undefined],
    ["optional kubebuilder:validation:Required", ["F"]],
  ])("+%s on a field is read as controller-gen reads it", async (markers, required) => {
    const { type, messages } = await readSpec(marked(markers, "F int"));
    expect(type("Spec")?.required).toEqual(required);
    expect(messages).toEqual([expect.stringMatching(/warning: .* is overruled by/)]);
  });

  test("of two bounds the last holds, if that is allowed", async () => {
    const field = marked("k8s:minimum=1 kubebuilder:validation:Minimum=2", "F int");
    expect((await readSpec(field)).messages).toEqual([
      expect.stringContaining("error: +k8s:minimum=1 is replaced by"),
    ]);
    const { type } = await readSpec(field, "", { allowIgnoredMarkers: true });
    expect(type("Spec")?.properties?.F?.minimum).toBe(2);
  });

  test.each(["clients", "crds"] as const)("a marker that does not fit its type stops %s", async (purpose) => {
    const { messages } = await readSpec(marked("kubebuilder:validation:MaxLength=1", "F []string"), "", {
      purpose,
    });
    expect(messages).toEqual([expect.stringMatching(/error: .*applies to a string.*items:MaxLength/s)]);
  });
});

describe("syntax errors", () => {
  test.each([
    "func f() {\n\tif x {\n}",
    "func f() { ) ) }}",
    'func f() {\n\ts := "open\n\tr := ´open\n}',
    "var x = = 3",
    "const (\n\tA = \n",
    "stray words",
    "func f() {\n\ttype Spec int\n}\nvar s = ´\ntype Spec bool\n´",
  ])("%j does not matter", async (code) => {
    const { type, messages, model } = await read(
      `type Before string\n\n${code}\n\n// Spec is after.\ntype Spec struct {\n\tF Before ´json:"f"´\n}\n\n// +genclient\n${kind("A", "\tS Spec")}`,
    );
    expect(messages).toEqual([]);
    expect(model.kinds).toHaveLength(1);
    expect(type("Spec")).toMatchObject({ description: "Spec is after.", required: ["f"] });
  });

  test("one in a type is an error with its line", async () => {
    const { messages } = await readSpec('A string\nB map[string ´json:"b"´');
    expect(messages).toEqual([
      expect.stringMatching(/^api\/v1\/types.go:[5-7]:\d+: error: syntax error in the declaration of Spec/),
    ]);
  });

  test.each(["api/v1/more.go", "api/v2/types.go"])("an emptied %s is an error", async (name) => {
    const { messages } = await readFiles({
      "api/v1/types.go": apiFile(kind("A")),
      "api/v1/draft.go": "//go:build ignore\n",
      [name]: "",
    });
    expect(messages).toEqual([expect.stringContaining(`${name}: error: this Go file has no package clause`)]);
  });

  test("a byte order mark, CRLF and wide characters move nothing", async () => {
    const text = apiFile(
      `// 😀😀😀\ntype Größe struct {\n// é😀\nA string\n// +optional\nB string\n}\n${kind("A", "S Größe")}`,
    );
    const { type } = await readFiles({ "api/v1/a.go": `\uFEFF${text.replaceAll("\n", "\r\n")}` });
    expect(type("Größe")).toMatchObject({
      description: "😀😀😀",
      required: ["A"],
      properties: { A: { description: "é😀" } },
    });
  });
});
