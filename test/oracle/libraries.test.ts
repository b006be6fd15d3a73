// Compares quantity, durationMs and statusOf with apimachinery, Go and kstatus, on seeded random values.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { parseGoDuration } from "../../src/core/index.js";
import { durationMs, quantity, statusOf } from "../../src/runtime/public.js";
import { scratch } from "../support/generate.js";
import { buildGoProgram } from "../support/go.js";
import { Random } from "../support/random.js";
import { KINDS, randomObject } from "./random-statuses.js";

let program: string;
beforeAll(async () => {
  program = join(scratch(), "libraries");
  await buildGoProgram(import.meta.dirname, "./libraries", program);
});

/** Null stands for an error. */
function ask<Answer>(library: string, questions: unknown[]): (Answer | null)[] {
  const options = { input: JSON.stringify(questions), encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  return JSON.parse(execFileSync(program, [library], options));
}

function orNull<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof TypeError && error.message.includes(" is not a ")) return null;
    throw error;
  }
}

function digits(random: Random): string {
  const length = random.pick([1, 1, 2, 3, 4, 9, 10, 17, 18, 19, 20, 26]);
  const alphabet = random.pick(["0123456789", "0001", "09"]).split("");
  if (random.chance(0.1))
    return random.pick(["1024", "1000", "512", "9223372036854775807", "9223372036854775808"]);
  return Array.from({ length }, () => random.pick(alphabet)).join("");
}

const sign = (random: Random) => random.pick(["", "", "", "-", "+"]);
const decimal = (random: Random) =>
  (random.chance(0.95) ? digits(random) : "") + random.pick(["", "", "", ".", `.${digits(random)}`]);

function damaged(random: Random, text: string): string {
  if (random.chance(0.7)) return text;
  const at = random.below(text.length + 1);
  const insert = random.pick(["", " ", "\n", ".", "-", "+", "i", "K", "B", "d", "m", "s", ",", "_", "٣"]);
  return text.slice(0, at) + insert + text.slice(at + random.below(2));
}

function randomQuantity(random: Random): string {
  const suffix = random.pick([
    random.pick(["", "", "n", "u", "m", "k", "M", "G", "T", "P", "E"]),
    random.pick(["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]),
    `${random.pick(["e", "E"])}${sign(random)}${random.below(30)}`,
  ]);
  return sign(random) + (decimal(random) || "1").replace(/^\.$/, "0") + suffix;
}

test("quantity reads, writes, adds, subtracts and compares as apimachinery does", () => {
  const random = new Random(1);
  const pairs = Array.from({ length: 30_000 }, () => {
    const first = randomQuantity(random);
    return [damaged(random, first), random.chance(0.05) ? first : randomQuantity(random)] as const;
  });
  type Answer = Record<"text" | "sum" | "difference" | "decimal", string> & { order: number };
  const answers = ask<Answer>("quantity", pairs);
  // apimachinery has no suffix beyond E and Ei, and then writes none: 1000E becomes 1.
  const asGo = (text: string) => text.replace(/(?<=\d)(?:000)+E$/, "");
  const differences = pairs.flatMap(([first, second], index) => {
    const ours = orNull(() => {
      const amount = quantity(first);
      const [text, sum, difference] = [amount, amount.plus(second), amount.minus(second)]
        .map(String)
        .map(asGo);
      return [text, sum, difference, amount.compare(second), amount.toNumber()];
    });
    const go = answers[index];
    const theirs = go && [go.text, go.sum, go.difference, go.order, Number(go.decimal)];
    return JSON.stringify(ours) === JSON.stringify(theirs) ? [] : [{ first, second, ours, theirs }];
  });
  expect(differences.slice(0, 5)).toEqual([]);
  expect(answers.filter((answer) => answer === null).length).toBeGreaterThan(3000);
  expect(answers.filter((answer) => answer !== null).length).toBeGreaterThan(20_000);
});

test("durationMs reads what time.ParseDuration reads, to the nanosecond", () => {
  const random = new Random(2);
  const term = () => decimal(random) + random.pick(["ns", "us", "µs", "μs", "ms", "s", "m", "h"]);
  const texts = Array.from({ length: 30_000 }, () =>
    damaged(random, sign(random) + Array.from({ length: random.pick([1, 1, 2, 3]) }, term).join("")),
  ).concat("", "0", "-0", "+0", "00", "-", "1", "-9223372036854775808ns", `0.${"0".repeat(400)}1h`);
  const answers = ask<string>("duration", texts);
  const differences = texts.filter((text, index) => {
    const nanoseconds = answers[index];
    const expected = nanoseconds === null ? null : Number(`${nanoseconds}e-6`);
    return (
      String(parseGoDuration(text) ?? null) !== String(nanoseconds) ||
      orNull(() => durationMs(text)) !== expected
    );
  });
  expect(differences.slice(0, 5)).toEqual([]);
  expect(answers.filter((answer) => answer === null).length).toBeGreaterThan(5000);
  expect(answers.filter((answer) => answer !== null).length).toBeGreaterThan(5000);
});

test.each(KINDS)("statusOf judges a $kind of $apiVersion as kstatus does", (kind) => {
  const random = new Random(3);
  const objects = Array.from({ length: 1500 }, () => randomObject(random, kind));
  // What kstatus cannot read is not ready.
  const answers = ask<string>("kstatus", objects).map((answer) => answer ?? "InProgress");
  const differences = objects.filter((object, index) => statusOf(object).status !== answers[index]);
  expect(differences.slice(0, 3)).toEqual([]);
  expect(new Set(answers)).toEqual(new Set(["Current", "InProgress", "Failed", "Terminating"]));
});
