import { FakeClock } from "kgen/testing";
import { expect, test } from "vitest";

test("timers fire at their own times, and those of one time in the order in which they were set", async () => {
  const clock = new FakeClock(1000);
  const fired: string[] = [];
  const set = (name: string, delayMs: number) =>
    clock.after(delayMs, () => fired.push(`${name} ${clock.now()}`));
  set("late", 50);
  set("first", 20);
  const cancel = set("cancelled", 20);
  set("second", 20);
  set("overdue", -5);
  clock.after(10, () => void Promise.resolve().then(() => set("nested", 15)));
  cancel();
  cancel();
  expect(clock.pending).toEqual([0, 10, 20, 20, 50]);
  await clock.advance(49);
  expect(fired).toEqual(["overdue 1000", "first 1020", "second 1020", "nested 1025"]);
  expect([clock.now(), clock.pending]).toEqual([1049, [1]]);
});

test("advances that overlap add up", async () => {
  const clock = new FakeClock(new Date(0));
  await Promise.all([clock.advance(10), clock.advance(5)]);
  expect(clock.now()).toBe(15);
});

test("it goes neither backwards nor to a time that is none", async () => {
  expect(() => new FakeClock("soon")).toThrow("cannot start at soon");
  for (const ms of [-1, NaN, Infinity])
    await expect(new FakeClock().advance(ms)).rejects.toThrow("at least 0");
});
