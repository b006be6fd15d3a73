// +groupName=farm.example.com

export type * from "./manor.js";
