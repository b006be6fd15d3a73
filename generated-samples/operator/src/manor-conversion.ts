import type { WebhookRegistry } from "kgen/controller";
import { Manor } from "../gen/farm.example.com/v1/index.js";
import { Manor as ManorV2 } from "../gen/farm.example.com/v2/index.js";

export function addManorConversion(registry: WebhookRegistry): void {
  registry.conversion(Manor).spoke(ManorV2, {
    toHub: ({ spec: { replicas, container, service }, status }) => ({
      spec: {
        size: replicas,
        image: container.image,
        resources: container.resources,
        envs: container.env,
        ports: service?.ports,
      },
      status,
    }),
    fromHub: ({ spec: { size, image, resources, envs, ports }, status }) => ({
      spec: { replicas: size, container: { image, resources, env: envs }, service: { ports } },
      status,
    }),
  });
}
