import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { BATCH_BYTES, readBatches } from "../../src/runtime/rest/node/batches.js";
import { settle } from "../support/manual-clock.js";

test("joins what arrives together, and hands it over before a failure", async () => {
  const body = new PassThrough();
  const batches = readBatches(body);
  const first = batches.next();
  await settle();
  for (const text of ["a", "b", "c"]) body.write(text);
  body.destroy(new Error("reset"));
  expect(String((await first).value)).toBe("abc");
  await expect(batches.next()).rejects.toThrow("reset");
});

test("holds the source back while the reader is behind, and loses nothing", async () => {
  const body = new PassThrough();
  const batches = readBatches(body);
  const chunks = Array.from({ length: 300 }, (_, n) => Buffer.alloc(10_000, n));
  for (const chunk of chunks) body.write(chunk);
  body.end();
  const received = [(await batches.next()).value];
  await settle();
  expect(body.writableLength + body.readableLength).toBeGreaterThan(1_000_000);
  for await (const batch of batches) received.push(batch);
  expect(Buffer.concat(received).equals(Buffer.concat(chunks))).toBe(true);
  expect(Math.max(...received.map(({ length }) => length))).toBeLessThanOrEqual(BATCH_BYTES);
});
