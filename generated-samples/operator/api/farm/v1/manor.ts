import type { Int32, Int64 } from "kgen/api";
import type { EnvVar, ResourceRequirements } from "kgen/api/core/v1";
import type { Condition } from "kgen/api/meta/v1";

// +kubebuilder:storageversion
// +kubebuilder:resource:shortName=mn
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.size,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name=Size,type=integer,JSONPath=.spec.size
// +kubebuilder:printcolumn:name=Ready,type=integer,JSONPath=.status.readyReplicas
// +kubebuilder:printcolumn:name=Image,type=string,JSONPath=.spec.image
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp

/** A web application, run as a Deployment behind a Service. */
export interface Manor {
  spec: ManorSpec;
  status?: ManorStatus;
}

export interface ManorSpec {
  /**
   * The container image to run.
   * +kubebuilder:validation:MinLength=1
   */
  image: string;
  /**
   * How many replicas.
   * +kubebuilder:validation:Minimum=0
   * +kubebuilder:default=1
   */
  size?: Int32;
  /** The requests and limits of each replica. */
  resources?: ResourceRequirements;
  /**
   * The container's environment variables.
   * +listType=map
   * +listMapKey=name
   */
  envs?: EnvVar[];
  /**
   * The Service's TCP ports.
   * +listType=map
   * +listMapKey=port
   * +kubebuilder:validation:MinItems=1
   * +kubebuilder:default={{port: 80}}
   */
  ports?: ManorPort[];
}

export interface ManorPort {
  /** The port that the Service offers. */
  port: PortNumber;
  /** The port that the container listens on. It is the Service's unless given. */
  targetPort?: PortNumber;
  /** Also opens this port on every node, which makes the Service a NodePort. */
  nodePort?: PortNumber;
}

// +kubebuilder:validation:Minimum=1
// +kubebuilder:validation:Maximum=65535
export type PortNumber = Int32;

export interface ManorStatus {
  /** The generation that this status describes. */
  observedGeneration?: Int64;
  /** How many pods there are. */
  replicas?: Int32;
  /** How many of them are ready. */
  readyReplicas?: Int32;
  /** Selects the pods, for autoscalers. */
  selector?: string;
  /**
   * Reconciled says that the Deployment and the Service match the spec, and Available that it is rolled out.
   * +listType=map
   * +listMapKey=type
   */
  conditions?: Condition[];
}
