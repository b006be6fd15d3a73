import type { FieldFault, Manager } from "kgen/controller";
import { objectKey } from "kgen/runtime";
import { Manor } from "../gen/farm.example.com/v1/index.js";

// +kubebuilder:webhook:name=mmanor.farm.example.com,mutating=true,path=/mutate-farm-example-com-v1-manor,groups=farm.example.com,versions=v1,resources=manors,verbs=create;update,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1
// +kubebuilder:webhook:name=vmanor.farm.example.com,mutating=false,path=/validate-farm-example-com-v1-manor,groups=farm.example.com,versions=v1,resources=manors,verbs=create;update;delete,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1

const PROTECTED = "farm.example.com/protected";

/** Handles v1 alone: the server converts a v2 request before it calls these. */
export function addManorWebhooks(manager: Manager): void {
  const byNodePort = manager.informers
    .informerFor(Manor)
    .addIndex("nodePort", ({ spec }) => spec.ports.flatMap(({ nodePort }) => nodePort ?? []));

  manager
    .webhook(Manor)
    .default((manor) => {
      // The schema is checked later, so even the spec may be missing.
      for (const port of manor.spec?.ports ?? []) port.targetPort ??= port.port;
    })
    .validate((manor, { old, fault, warn }) => {
      const { image, size, ports } = manor.spec;
      const faults: FieldFault[] = [];
      // An image that is stored already must not block other edits.
      if (image.endsWith(":latest") && image !== old?.spec.image)
        faults.push(fault("spec.image", "pin a tag"));
      ports.forEach(({ nodePort }, index) => {
        const users = nodePort === undefined ? [] : byNodePort.get(nodePort);
        const other = users.find(({ metadata }) => metadata.uid !== manor.metadata.uid);
        if (other) faults.push(fault(`spec.ports[${index}].nodePort`, `${objectKey(other)} has this port`));
      });
      if (size === 0) warn("a Manor of size 0 serves nothing");
      return faults;
    })
    .validateDelete(({ metadata }) =>
      metadata.annotations?.[PROTECTED] === "true"
        ? [
            {
              path: `metadata.annotations[${PROTECTED}]`,
              reason: "FieldValueForbidden",
              message: "remove it first",
            },
          ]
        : [],
    );
}
