// The page's three writes. None of them touches the table, which follows the cluster by its watch.
import type { ReactNode } from "react";
import { Manor } from "../gen/farm.example.com/v1/index.js";
import { validateManor } from "../gen/farm.example.com/v1/schemas.js";
import { manors } from "./client.js";
import { type Field, FormDialog, type Values } from "./form-dialog.js";
import type { ShownManor } from "./manor-table.js";

interface DialogProps {
  onClose: (outcome?: string) => void;
}

const SIZE: Field = {
  path: "spec.size",
  label: "Size",
  hint: "How many replicas, up to 50.",
  inputMode: "numeric",
};

const FIELDS: Field[] = [
  { path: "metadata.name", label: "Name", hint: "Lower-case letters, digits and hyphens." },
  { path: "spec.image", label: "Image", hint: "The container image to run, such as nginx:1.27." },
  { ...SIZE, initial: "1" },
  {
    path: "spec.expose",
    label: "Expose",
    hint: "NodePort also opens it outside the cluster.",
    choices: ["ClusterIP", "NodePort"],
    initial: "ClusterIP",
  },
];

export function CreateDialog({ onClose }: DialogProps): ReactNode {
  return (
    <FormDialog
      title="Create a Manor"
      description="A Manor runs a web application."
      action="Create"
      fields={FIELDS}
      check={(values) =>
        validateManor({
          apiVersion: Manor.apiVersion,
          kind: Manor.kind,
          metadata: { name: values["metadata.name"]?.trim() },
          spec: {
            image: values["spec.image"]?.trim() || undefined,
            size: sizeIn(values),
            expose: values["spec.expose"],
          },
        })
      }
      submit={async (manor) => `Created ${(await manors.create(manor)).metadata.name}.`}
      onClose={onClose}
    />
  );
}

export function ScaleDialog({ manor, onClose }: DialogProps & { manor: ShownManor }): ReactNode {
  const { name, uid } = manor.metadata;
  return (
    <FormDialog
      title={`Scale ${name}`}
      description="A size of 0 stops it."
      action="Scale"
      fields={[{ ...SIZE, initial: String(manor.spec.size) }]}
      check={(values) =>
        validateManor({ ...manor, spec: { ...manor.spec, size: sizeIn(values) } }, { old: manor })
      }
      submit={async ({ spec: { size = 1 } }) => {
        // The uid spares another Manor that has taken the name since the dialog opened.
        await manors.updateScale(name, { metadata: { uid }, spec: { replicas: size } });
        return `Scaled ${name} to ${size}.`;
      }}
      onClose={onClose}
    />
  );
}

export function DeleteDialog({ manor, onClose }: DialogProps & { manor: ShownManor }): ReactNode {
  return (
    <FormDialog
      title={`Delete ${manor.metadata.name}?`}
      description="Its replicas stop. This cannot be undone."
      action="Delete"
      isDangerous
      fields={[]}
      check={() => ({ value: manor.metadata, faults: [] })}
      submit={async ({ name, uid }) => {
        const remaining = await manors.delete(name, { preconditions: { uid } });
        return remaining ? `Deleting ${name}.` : `Deleted ${name}.`;
      }}
      onClose={onClose}
    />
  );
}

/** What is no number stays text, for the validator to refuse. `Number` would make 0 of an empty field. */
function sizeIn({ "spec.size": text = "" }: Values): number | string {
  return /^\s*-?\d+\s*$/.test(text) ? Number(text) : text;
}
