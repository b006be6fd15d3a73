/** One `+kubebuilder:rbac` marker. It has either `urls`, or `groups` and `resources`. */
export interface Permission {
  /** The core group is the empty string. */
  groups: string[];
  resources: string[];
  resourceNames: string[];
  urls: string[];
  verbs: string[];
  /** Makes it part of a Role there, instead of the ClusterRole. */
  namespace: string | undefined;
  /** Puts it in a role of another name than the target's. */
  roleName: string | undefined;
}
