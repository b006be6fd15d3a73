/** The `+k8s:` tags of one field that a server enforces, mostly under their own names. */
export interface FieldValidations {
  /** Whether an empty value counts as set. */
  pointer?: true;
  required?: true;
  immutable?: true;
  /** Exactly one of a struct's members must be set. */
  unionMember?: true;
  /** The tags inside its type do not count here. */
  opaqueType?: true;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  maxBytes?: number;
  minItems?: number;
  maxItems?: number;
  maxProperties?: number;
  format?: string;
  /** The keys that no two items may share. Empty if whole items are compared. */
  uniqueBy?: string[];
  dependentRequired?: string[];
  dependentForbidden?: string[];
  eachKey?: FieldValidations;
  eachVal?: FieldValidations;
}

/** By field. */
export type StructValidations = Readonly<Record<string, FieldValidations>>;
