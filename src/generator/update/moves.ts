// How a target's remote inputs have moved since the lock was written, and what that did to its API.
import type { ClientsetTarget } from "../config/config.js";
import { type ApiDiff, compareApis } from "../diff/index.js";
import { Diagnostics } from "../common/diagnostics.js";
import type { Model } from "../sources/model.js";
import { chartOf } from "../sources/remote/chart.js";
import type { Fetches } from "../sources/remote/fetches.js";
import { contentKeyOf, keyOf, LeftOut, type Pin, Pins } from "../sources/remote/pins.js";
import type { Job } from "../config/jobs.js";
import { modelOf } from "../config/models.js";
import { resolveTarget } from "../config/sources.js";

/** One remote input, as it was locked and as it is. One that is new lacks `from`, one that is gone `to`. */
export interface Move {
  from?: Pin | undefined;
  to?: Pin | undefined;
}

/** The config may have changed too, so an old pin is paired with the most similar new one that is left. */
export function pairPins(before: readonly Pin[], after: readonly Pin[]): Move[] {
  const moves: Move[] = after
    .toSorted((a, b) => keyOf(a).localeCompare(keyOf(b), "en"))
    .map((to) => ({ to }));
  const unpaired = new Set(before);
  for (const likeness of [contentKeyOf, keyOf, (pin: Pin): string => pin.source, lastStepOf, kindOf]) {
    for (const move of moves.filter(({ from }) => from === undefined)) {
      move.from = [...unpaired].find((old) => likeness(old) === likeness(move.to!));
      if (move.from !== undefined) unpaired.delete(move.from);
    }
  }
  return [...moves, ...[...unpaired].map((from) => ({ from }))];
}

function kindOf(pin: Pin): string {
  return pin.commit !== undefined ? "git" : chartOf(pin) === undefined ? "url" : "chart";
}

function lastStepOf(pin: Pin): string {
  return `${kindOf(pin)} ${pin.source.slice(pin.source.lastIndexOf("/"))}`;
}

export function hasMoved({ from, to }: Move): boolean {
  const stateOf = (pin: Pin | undefined): unknown =>
    pin && [keyOf(pin), pin.version, pin.commit, pin.digest].join();
  return stateOf(from) !== stateOf(to);
}

/** The target's model with each remote input at its old pin. What is local is as it is today. */
export async function lockedModel(
  job: Job,
  moves: readonly Move[],
  cwd: string,
  fetches: Fetches,
  diagnostics: Diagnostics,
): Promise<Model> {
  const gone = moves.flatMap(({ from, to }) => (from !== undefined && to === undefined ? from : []));
  const pins = new Pins(
    (wanted, prefer = () => true) => {
      const found = moves.filter(({ to }) => to !== undefined && keyOf(to) === keyOf(wanted));
      const move = found.find(({ to }) => prefer(to!)) ?? found[0];
      const pin =
        move === undefined
          ? gone.find(({ source }) => keyOf({ source }) === keyOf({ source: wanted.source }))
          : move.from;
      if (pin === undefined) throw new LeftOut();
      return pin;
    },
    { isPast: true },
  );
  const former = gone.map((pin) => {
    const helm = chartOf(pin);
    return helm === undefined ? pin.source : { helm };
  });
  const then = {
    ...job,
    target: { ...job.target, inputs: [...((job.target as ClientsetTarget).inputs ?? []), ...former] },
  };
  const model = await modelOf(then, await resolveTarget(then, { pins, fetches }), cwd, diagnostics);
  // Without one of its inputs, the old API would seem smaller than it was, and a break would go unseen.
  const unread = moves.find(({ from }) => from !== undefined && !pins.used.includes(from))?.from;
  if (unread !== undefined) diagnostics.error({ message: `${keyOf(unread)} was not read` });
  return model;
}

export function compareModels({ target }: Job, before: Model, after: Model): ApiDiff {
  const { overrides } = target as ClientsetTarget;
  return compareApis({ model: before, overrides }, { model: after, overrides });
}
