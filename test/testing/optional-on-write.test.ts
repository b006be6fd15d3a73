// hack/update-builtin.ts asks a real server about every required field. This checks what the validators make of it.
import { expect, test } from "vitest";
import { placesIn, sampleOf, structAt } from "../../hack/builtin/required-fields/places.js";
import { goTypeName } from "../../src/schema/optional-on-write.js";
import { OPTIONAL_EVERYWHERE, OPTIONAL_IN_PLACES } from "../../src/schema/optional-on-write-table.js";
import { validatorFor } from "../../src/schema/validate.js";
import { FakeServer } from "../../src/testing/index.js";
import { generateInScratch } from "../support/generate.js";

const { load, files } = await generateInScratch({ builtin: ["all"] });
const { schemas } = await load("schemas.ts");
const { validateRoleBinding } = await load("rbac.authorization.k8s.io/v1/schemas.ts");

const binding = {
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "RoleBinding",
  metadata: { name: "readers", namespace: "default" },
  roleRef: { kind: "ClusterRole", name: "view" },
  subjects: [{ kind: "Group", name: "readers" }],
};

test("a RoleBinding gets its roleRef's group, which its type still promises", () => {
  expect(validateRoleBinding(binding).value.roleRef.apiGroup).toBe("rbac.authorization.k8s.io");
  expect(validateRoleBinding({ ...binding, roleRef: { kind: "Role" } }).faults).toMatchObject([
    { path: "roleRef.name" },
  ]);
  expect(files["rbac.authorization.k8s.io/v1/types.ts"]).toMatch(/interface RoleRef \{\s+apiGroup: string;/);
});

test("a validator misses a required field exactly where the server does", () => {
  const counts = { required: 0, optional: 0 };
  for (const schema of schemas) {
    const { apiVersion, kind } = schema.descriptor;
    for (const { fields, struct } of placesIn(schema.shape())) {
      const spared = {
        ...OPTIONAL_EVERYWHERE[goTypeName(struct)],
        ...OPTIONAL_IN_PLACES[`${kind} ${fields.join(".")}`],
      };
      for (const field of struct.required!.filter((name) => name !== "metadata")) {
        const object = {
          ...(sampleOf(schema.shape(), schema.kubernetes, fields) as object),
          apiVersion,
          kind,
          metadata: { name: "a" },
        };
        delete structAt(object, schema.shape(), fields)![field];
        const { faults } = validatorFor(schema)(object, { faultyStatus: "refuse" });
        const missed = faults.filter(({ reason }) => reason === "FieldValueRequired");
        expect(missed.length, `${kind} ${fields.join(".")} ${field}`).toBe(field in spared ? 0 : 1);
        counts[field in spared ? "optional" : "required"]++;
      }
    }
  }
  expect(Math.min(counts.required, counts.optional)).toBeGreaterThan(300);
});

test("the fake does without the same fields", () => {
  const sysctls = [{ name: "kernel.shm_rmid_forced" }];
  const pod = (name: string, volumes: object[]) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name },
    spec: { containers: [{ name: "main", image: "x" }], securityContext: { sysctls }, volumes },
  });
  const limits = {
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: { name: "none", namespace: "other" },
    spec: {},
  };
  const server = new FakeServer({ objects: [binding, limits, pod("a", [])] });
  expect(() => server.add(pod("b", [{ name: "v", glusterfs: { path: "a" } }]))).toThrow(
    "glusterfs.endpoints: Required",
  );
});
