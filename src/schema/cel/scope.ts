import type { Node } from "./syntax.js";
import type { Type } from "./types.js";
import type { Value } from "./values.js";

/** The values of an expression's variables, by slot. */
export type Frame = Value[];

/** A compiled expression. */
export interface Term {
  readonly type: Type;
  readonly run: (frame: Frame) => Value;
  /** The server works constants out beforehand, and charges nothing for them. */
  readonly isConstant?: boolean;
  /** A variable, or a path into one. The server charges for the start of a path once. */
  readonly isPath?: boolean;
}

export interface Variable {
  readonly name: string;
  readonly type: Type;
  isUsed?: boolean;
}

/** The variables in reach, innermost last. A variable's index is its slot. */
export type Scope = readonly Variable[];

export type Compile = (node: Node, scope: Scope) => Term;
