import { Webhooks } from "kgen/controller";
import { checkConversion } from "kgen/testing";
import { expect, test } from "vitest";
import { schemas } from "../gen/schemas.js";
import { addManorConversion } from "./manor-conversion.js";

test("no field is lost between v1 and v2", async () => {
  const webhooks = new Webhooks();
  addManorConversion(webhooks);
  expect(await checkConversion(webhooks, { schemas })).toEqual({ roundTrips: 200, untested: [] });
});
