import type { Int32 } from "kgen/api";
import type { EnvVar, ResourceRequirements } from "kgen/api/core/v1";
import type { ManorPort, ManorStatus } from "../v1/manor.js";

// +kubebuilder:resource:shortName=mn
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name=Replicas,type=integer,JSONPath=.spec.replicas
// +kubebuilder:printcolumn:name=Ready,type=integer,JSONPath=.status.readyReplicas
// +kubebuilder:printcolumn:name=Image,type=string,JSONPath=.spec.container.image
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp

/** A web application, run as a Deployment behind a Service. */
export interface Manor {
  spec: ManorSpec;
  status?: ManorStatus;
}

export interface ManorSpec {
  /**
   * How many pods to run.
   * +kubebuilder:validation:Minimum=0
   * +kubebuilder:default=1
   */
  replicas?: Int32;
  container: ManorContainer;
  /** +kubebuilder:default={} */
  service?: ManorService;
}

/** What each pod runs. */
export interface ManorContainer {
  /** +kubebuilder:validation:MinLength=1 */
  image: string;
  resources?: ResourceRequirements;
  /**
   * +listType=map
   * +listMapKey=name
   */
  env?: EnvVar[];
}

/** How the pods are reached. */
export interface ManorService {
  /**
   * The Service's TCP ports.
   * +listType=map
   * +listMapKey=port
   * +kubebuilder:validation:MinItems=1
   * +kubebuilder:default={{port: 80}}
   */
  ports?: ManorPort[];
}
