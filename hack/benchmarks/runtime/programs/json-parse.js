// The heap that the objects take when each is parsed and kept in an array, with no cache around them.
import { open } from "node:fs/promises";
import { heapMb } from "./probe.js";

const before = heapMb();
const objects = [];
for await (const line of (await open(process.argv[3])).readLines()) objects.push(JSON.parse(line));
console.log(JSON.stringify({ heapMb: heapMb() - before, objects: objects.length }));
