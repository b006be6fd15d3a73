const API_VERSION = "farm.example.com/v1";

/** A Manor of about 2 kB, a third of it managedFields, with keys in the server's order. */
export function sampleManor(index: number, resourceVersion: number): Record<string, unknown> {
  // Of one length in every cache, because V8 compares strings of up to ten characters more cheaply.
  const name = `manor-${String(index).padStart(5, "0")}`;
  const id = (salt: number): string => {
    const hex = (Math.imul(index + salt, 2654435761) >>> 0).toString(16).padStart(8, "0");
    return `${hex}-5c1e-4b7a-9d3f-a${hex}c4e`;
  };
  const time = new Date(Date.UTC(2026, 0, 1) + index * 1000).toISOString().replace(".000", "");
  const labels = {
    app: name,
    "app.kubernetes.io/part-of": "estate",
    team: `team-${index % 20}`,
    tier: "web",
  };
  const annotations = {
    "example.com/checksum": `${id(1)}${id(2)}`.replaceAll("-", ""),
    "example.com/description": `Serves the storefront of region ${index % 97}. `.repeat(8),
  };
  const ports = [80, 443, 8080].map((port) => ({ port, targetPort: port + 8000 }));
  const spec = {
    expose: "ClusterIP",
    image: `registry.example.com/shop/web:1.${index % 50}`,
    ports,
    size: 3,
  };
  const status = { observedGeneration: 1, replicas: resourceVersion % 7, selector: `app=${name}` };
  const managed = (manager: string, fieldsV1: object): object => ({
    apiVersion: API_VERSION,
    fieldsType: "FieldsV1",
    fieldsV1,
    manager,
    operation: "Update",
    time,
  });
  const ownedPorts = Object.fromEntries(ports.map((port) => [`k:{"port":${port.port}}`, fieldsOf(port)]));
  const metadata = {
    annotations,
    creationTimestamp: time,
    generation: 1,
    labels,
    managedFields: [
      managed("deployer", {
        "f:metadata": { "f:annotations": fieldsOf(annotations), "f:labels": fieldsOf(labels) },
        "f:spec": { ...fieldsOf(spec), "f:ports": ownedPorts },
      }),
      managed("manor-controller", { "f:status": fieldsOf(status) }),
    ],
    name,
    namespace: `namespace-${index % 50}`,
    ownerReferences: [
      {
        apiVersion: API_VERSION,
        controller: true,
        kind: "Barn",
        name: `barn-${index >> 2}`,
        uid: id(-(index & 3)),
      },
    ],
    resourceVersion: String(resourceVersion),
    uid: id(1 << 24),
  };
  return { apiVersion: API_VERSION, kind: "Manor", metadata, spec, status };
}

function fieldsOf(object: object): object {
  return { ".": {}, ...Object.fromEntries(Object.keys(object).map((key) => [`f:${key}`, {}])) };
}
