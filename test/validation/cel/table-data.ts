// How a schema types its values.
import { integer, object } from "../../support/crds.js";
import { listMapOf, listOf, mapOf, setOf, short } from "./support.js";
import { lines, pairsOf, type Topic, words } from "./table.js";

const formatted = (format: string, values: string[]): Topic => ({
  schema: object({ it: { ...short, format } }),
  values: values.map((it) => ({ it })),
  expressions: ["has(self.it)", "type(self.it)", format === "byte" ? "'%x'.format([self.it])" : "self.it"],
});
const paired = (schema: object, values: unknown[], ...more: string[]): Topic => ({
  // The server compares two objects only if one schema describes both.
  schema: listOf(schema),
  values: pairsOf(values).map(({ a, b }) => [a, b]),
  expressions: ["self[0] == self[1]", "self[0] != self[1]", ...more],
});
const nullable = (schema: object) => ({ ...schema, nullable: true });
const preserving = { "x-kubernetes-preserve-unknown-fields": true };
const [one, two, changed] = [
  { name: "a", n: 1 },
  { name: "b", n: 2 },
  { name: "a", n: 3 },
];
const resource = { apiVersion: "v1", kind: "Pod" };

export const DATA: Record<string, Topic> = {
  intOrString: {
    schema: { "x-kubernetes-int-or-string": true, maxLength: 20 },
    values: [5, 2n ** 62n + 1n, "5", "50%"],
    expressions: lines`
      self
      [type(self) == int, type(self) == string, self == 5, self == '5', self != 5.0, self in [5, 6], self in ['5']]
      type(self) == string ? self.endsWith('%') : self < 100
      self > 1
      self < 'a'
      self + 1
      self - 1
      self * 2
      -self
      size(self)
      self.size()
      self.matches('^5')
      self.matches(string(self))
      self.find('5')
      self.findAll(string(self))
      self.startsWith('5')
      self.contains('5')
      self.lowerAscii()
      self.split('%')
      self.indexOf('%')
      int(self)
      string(self)
      duration(self)
      isQuantity(self)
      quantity(self).isInteger()
      isIP(self)
      isURL(self)
    `,
  },
  dateTime: formatted(
    "date-time",
    words(
      `2030-01-02T03:04:05Z 2030-01-02T03:04:05.123456789+05:30 0000-01-01T00:00:00Z 2030-01-02t03:04:05Z 2030-01-02T03:04:05z
       2030-01-02T03:04:05,5Z 2030-01-02T03:04:05x5Z 2030-01-02T03:04:05.5+99:00`,
    ),
  ),
  date: formatted("date", words("2030-01-02 0001-01-01")),
  duration: formatted("duration", [
    ...words("1h30m -1.5s 0 1d 2w 1.5d 3000000h"),
    "3 days 4 Hours",
    "5 minutes, 1 x",
  ]),
  byte: formatted("byte", words("aGk= aGVsbG8h /+8= aa+a")),
  otherFormat: formatted("uuid", ["123e4567-e89b-12d3-a456-426614174000"]),
  names: {
    schema: object(
      Object.fromEntries(
        words("namespace if in x-y a.b a/b a__b _c 1st sprint", "a b").map((name) => [name, integer]),
      ),
    ),
    values: [
      {},
      {
        namespace: 1,
        if: 2,
        in: 3,
        "x-y": 4,
        "a.b": 5,
        "a/b": 6,
        a__b: 7,
        _c: 8,
        "1st": 9,
        "a b": 10,
        sprint: 11,
      },
    ],
    expressions: lines`
      [self.__namespace__, self.__if__, self.__in__, self.x__dash__y, self.a__dot__b, self.a__slash__b, self.a__underscores__b, self._c, self.sprint]
      self.namespace + self.if
      self.x__dash__y
      [has(self.__namespace__), has(self.namespace), has(self.x__dash__y), self.?a__dot__b.hasValue()]
      [type(self) == map, 'x-y' in dyn(self), 'x__dash__y' in dyn(self), dyn(self).exists(k, k == 'x__dash__y')]
      dyn(self)['a b'] + size(dyn(self))
    `,
  },
  nulls: {
    schema: object({
      field: nullable(short),
      dropped: short,
      defaulted: { ...short, default: "d" },
      list: listOf(nullable(integer)),
      map: mapOf(nullable(integer)),
    }),
    values: [
      { field: null, dropped: null, defaulted: null, list: [null, 1], map: { k: null } },
      { field: "a", list: [1], map: { k: 1 } },
    ],
    expressions: lines`
      [has(self.field), has(self.dropped), self.?field.hasValue(), has(self.map.k), 'k' in self.map]
      self.field
      self.defaulted
      [dyn(self.list), dyn(self.map)]
      [type(self.list[0]) == null_type, dyn(self.map.k) == null, 1 in self.list]
      self.list[0] + 1
      1 + self.list[0]
      self.list.all(x, x > 0)
      self.list.sum()
      dyn(self.map.k).all(x, true)
      self.list.max()
    `,
  },
  atomicLists: paired(
    listOf(integer),
    [[], [1, 2], [2, 1]],
    "self[0] + self[1]",
    "dyn(self[0]) == 1",
    "dyn(self[0]) != 1",
  ),
  setLists: paired(
    setOf(short),
    [[], ["a"], ["a", "b"], ["b", "a"], ["b", "c"]],
    "[self[0] == ['b', 'a'], ['b', 'a'] == self[0], self[0] == ['a', 'a']]",
    "self[0] + ['z', 'a', 'z']",
    "['a'] + self[0]",
  ),
  setUnions: paired(setOf(integer), [[1, 2], [2, 3], [2n ** 53n + 1n], [2n ** 53n]], "self[0] + self[1]"),
  numberSets: paired(setOf({ type: "number" }), [[1.5, 2.5], [2.5, 1.5], [1], [1.5, 2]]),
  objectSets: paired(
    setOf(object({ n: integer }, { "x-kubernetes-map-type": "atomic" })),
    [[], [{ n: 1 }]],
    "self[0] == self[1] || true",
  ),
  byteSets: paired(setOf({ ...short, format: "byte" }), [[], ["aGk="], ["aG8="]]),
  timeSets: paired(setOf({ ...short, format: "duration" }), [
    [],
    ["1s"],
    ["2s"],
    ["1s", "2s"],
    ["2000ms", "1s"],
  ]),
  stampSets: paired(setOf({ ...short, format: "date-time" }), [
    ["2030-01-01T00:00:00Z"],
    ["2031-01-01T00:00:00Z"],
    ["2030-01-01T01:00:00+01:00"],
  ]),
  listMaps: paired(
    listMapOf(object({ name: short, n: integer }), "name"),
    [[], [one, two], [two, one], [changed, two], [changed]],
    "(self[0] + self[1]).map(x, x.n)",
    "self[0].all(x, x in self[1])",
    "self[0] == self[1].map(x, self[1][0])",
    "self[0] + self[1] == self[1] + self[0]",
    "self[0] == self[1].filter(x, true)",
    "self[0].filter(x, true) == self[1]",
  ),
  twoKeyListMaps: paired(listMapOf(object({ name: short, n: integer }), "name", "n"), [
    [one, changed],
    [changed, one],
    [one, two],
  ]),
  escapedKeyListMaps: paired(listMapOf(object({ namespace: short }), "namespace"), [
    [{ namespace: "a" }],
    [{ namespace: "a" }, { namespace: "b" }],
  ]),
  objects: paired(
    object({ n: integer, x: nullable(short), "a b": integer, any: preserving, set: setOf(integer) }),
    [
      {},
      { n: 2n ** 53n },
      { n: 2n ** 53n + 1n },
      { x: null },
      { x: "a" },
      { "a b": 1 },
      { any: { a: [1] } },
      { any: { a: [2] } },
      { set: [1, 2] },
      { set: [2, 1] },
    ],
  ),
  unknownFields: paired(object({ n: integer }, preserving), [
    { n: 1 },
    { n: 1, x: [1] },
    { n: 1, x: [2] },
    { n: 1, y: 1 },
  ]),
  embedded: paired(
    object({ spec: object({ n: integer }) }, { "x-kubernetes-embedded-resource": true }),
    [
      resource,
      { ...resource, metadata: { name: "a", labels: { a: "b" } } },
      { ...resource, metadata: { name: "a", labels: { a: "c" } } },
    ],
    "[self[0].apiVersion, self[0].kind, self[0].metadata.name, self[0].metadata.?generateName.orValue('')]",
    "has(dyn(self[0]).metadata.labels)",
  ),
};
