import type { Location } from "../../common/diagnostics.js";
import type { Schema, TypeId } from "../model.js";
import type { TypeExpression, Unresolved } from "./declarations.js";
import type { KeywordContext } from "./keywords.js";
import type { MarkedPackage } from "./packages.js";
import type { Resolver } from "./resolver.js";

/** Where a type expression stands. */
export interface Place {
  package: MarkedPackage;
  /** For messages: `field ManorSpec.Image`. */
  label: string;
  location: Location;
  /** True if a type that cannot be read is only a warning here. */
  lenient?: boolean | undefined;
}

/** What the readers of structs, fields and unions call for the types inside them. */
export interface SchemaBuilder {
  readonly resolver: Resolver;
  readonly purpose: KeywordContext["purpose"];
  schemaOf(type: TypeExpression, place: Place): Schema;
  expand(schema: Schema): Schema;
  isBeingRead(id: TypeId | undefined): boolean;
  keywordContext(from: MarkedPackage): KeywordContext;
  unresolved(type: Unresolved, place: Place): Schema;
  adoptReferences(schema: Schema, place: Place): void;
}
