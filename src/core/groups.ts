import { compareText } from "./text-order.js";

type Group<Item> = [Item, ...Item[]];

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
): Map<string, Group<Item>> {
  const groups = new Map<string, Group<Item>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group === undefined) groups.set(key, [item]);
    else group.push(item);
  }
  return groups;
}

/** The same groups, in the order of their keys. */
export function sortedGroups<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
): [string, Group<Item>][] {
  return [...groupBy(items, keyOf)].sort(([a], [b]) => compareText(a, b));
}
