import { emitKustomization } from "../../emit/kustomization.js";
import { renderHeader } from "../../output/header.js";
import type { ScaffoldFile } from "../files.js";
import type { Operator } from "../project.js";
import { DOCKERFILE } from "./image.js";
import type { ProjectSettings } from "./project.js";

const CERT_SECRET = "webhook-cert";
const CERT_PATH = "/etc/webhook-cert";

export function deploymentFiles({ name }: ProjectSettings): ScaffoldFile[] {
  return [
    { path: "config/manager/manager.yaml", content: manager(name) },
    { path: "config/manager/metrics.yaml", content: metrics(name) },
    { path: "config/kustomization.yaml", content: KUSTOMIZATION },
    noResourcesYet(),
    { path: "Dockerfile", content: DOCKERFILE },
    { path: ".dockerignore", content: "node_modules\ndist\n.git\n", optional: true },
  ];
}

/** `kgen crd` replaces it once there is an API, and does not run before. */
function noResourcesYet(): ScaffoldFile {
  const { path, text } = emitKustomization([], renderHeader("yaml", { generator: "crd" }));
  return { path: `config/crd/${path}`, content: text };
}

const KUSTOMIZATION = `apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - manager/manager.yaml
  - manager/metrics.yaml
  - rbac/role.yaml
  - rbac/role_binding.yaml
  # \`npm run generate\` keeps a list of the files in each of these.
  - crd
  - webhook
`;

// The name is quoted wherever it stands alone, or YAML would read one such as `on` as a boolean.
function manager(name: string): string {
  return `apiVersion: v1
kind: Namespace
metadata:
  name: ${name}-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "${name}"
  namespace: ${name}-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "${name}"
  namespace: ${name}-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: "${name}"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: "${name}"
    spec:
      serviceAccountName: "${name}"
      # Longer than the 30 seconds that a stop gives the reconcilers.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: ${name}:0.1.0
          args:
            - --leader-elect
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
            - --metrics-secure
            - --webhook-cert-path=${CERT_PATH}
            - --log-level=info
          ports:
            - name: metrics
              containerPort: 8443
            - name: webhook
              containerPort: 9443
            - name: health
              containerPort: 8081
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            initialDelaySeconds: 15
            periodSeconds: 20
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
          resources:
            requests:
              cpu: 50m
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: ${CERT_SECRET}
              mountPath: ${CERT_PATH}
              readOnly: true
      volumes:
        - name: ${CERT_SECRET}
          secret:
            secretName: ${CERT_SECRET}
            # There is none until the project has webhooks.
            optional: true
`;
}

function metrics(name: string): string {
  return `apiVersion: v1
kind: Service
metadata:
  name: metrics
  namespace: ${name}-system
  labels:
    app.kubernetes.io/name: "${name}"
spec:
  selector:
    app.kubernetes.io/name: "${name}"
  ports:
    - name: https
      port: 8443
      targetPort: metrics
---
# Bind this to the service account of whatever scrapes the metrics.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ${name}-metrics-reader
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
`;
}

/** What the API server needs in order to reach the webhooks, and to trust them. */
export function webhookServingFiles({ name, namespace }: Operator): ScaffoldFile[] {
  const service = `apiVersion: v1
kind: Service
metadata:
  name: webhook
  namespace: "${namespace}"
spec:
  selector:
    app.kubernetes.io/name: "${name}"
  ports:
    - name: https
      port: 443
      targetPort: 9443
`;
  const certificate = `apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: self-signed
  namespace: "${namespace}"
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: webhook
  namespace: "${namespace}"
spec:
  dnsNames:
    - webhook.${namespace}.svc
    - webhook.${namespace}.svc.cluster.local
  issuerRef:
    kind: Issuer
    name: self-signed
  secretName: ${CERT_SECRET}
`;
  return [
    { path: "config/webhook/service.yaml", content: service, optional: true },
    { path: "config/webhook/certificate.yaml", content: certificate, optional: true },
  ];
}
