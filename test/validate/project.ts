import { project } from "../build/project.js";

export const sheds = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sheds.farm.example.com
spec:
  group: farm.example.com
  scope: Namespaced
  names: { kind: Shed, plural: sheds }
  versions:
    - { name: v1alpha1, served: false, storage: false, schema: { openAPIV3Schema: { type: object } } }
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size]
              properties:
                size:
                  type: integer
                  x-kubernetes-validations:
                    - { rule: self <= 10, message: at most 10 without a quota }
                serial:
                  type: integer
                  format: int64
                  x-kubernetes-validations:
                    - { rule: self % 2 == 1, message: must be odd }
                site:
                  type: string
                  x-kubernetes-validations:
                    - { rule: self == oldSelf, message: cannot move }
                doors:
                  type: array
                  items: { type: object, properties: { width: { type: integer, minimum: 1 } } }
                tools:
                  type: object
                  additionalProperties: { type: integer }
`;

/** The lines of `spec` start at line 6. */
export function shed(name: string, spec: string[] = ["size: 1"], namespace?: string): string {
  const metadata = namespace === undefined ? `name: ${name}` : `{ name: ${name}, namespace: ${namespace} }`;
  const lines = spec.map((line) => `  ${line}\n`).join("");
  return `apiVersion: farm.example.com/v1\nkind: Shed\nmetadata:\n  ${metadata}\nspec:\n${lines}`;
}

export const farm = (files: Record<string, string | Uint8Array>) =>
  project({ "crds/sheds.yaml": sheds, ...files });
