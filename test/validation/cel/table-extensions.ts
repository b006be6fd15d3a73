// CEL's string, list and set extensions.
import { integer, object } from "../../support/crds.js";
import { listOf, short } from "./support.js";
import { lines, pairSchema, pairsOf, type Topic, words } from "./table.js";

export const EXTENSIONS: Record<string, Topic> = {
  strings: {
    schema: short,
    values: ["", "Hello, World", "ÀÉ ß İz", " \t\n\u0085\u00a0a b\u2003\ufeff ", 'a"\\\x07\x01\r😀'],
    expressions: lines`
      [self.lowerAscii(), self.upperAscii(), self.trim(), strings.quote(self)]
      [self.split(''), self.split(' '), self.split('l')]
      [self.split('').join(), self.split('l').join('--')]
      dyn([dyn(self), dyn(1)]).join()
      dyn([size(self)]).join()
    `,
  },
  positions: {
    schema: object({ text: short, part: short, n: integer }),
    values: ["", "banana", "😀a😀an"].flatMap((text) =>
      ["", "an", "😀"].flatMap((part) => [-1, 0, 1, 2, 5, 6, 7].map((n) => ({ text, part, n }))),
    ),
    expressions: lines`
      self.text.charAt(self.n)
      [self.text.indexOf(self.part), self.text.lastIndexOf(self.part)]
      self.text.indexOf(self.part, self.n)
      self.text.lastIndexOf(self.part, self.n)
      self.text.substring(self.n)
      self.text.substring(1, self.n)
      self.text.substring(self.n, 6)
      [self.text.replace(self.part, '$&'), self.text.replace(self.part, '-', self.n)]
      self.text.split(self.part, self.n)
    `,
  },
  clauses: {
    schema: short,
    values: words("%s %d %f %.0f %.2f %e %.2e %.20e %b %o %x %X %%%s%% %s%s % %z %.f %.2 %5d", "none"),
    expressions: [
      ...words(`0 -255 255u 2.5 -0.125 1234567.891 1e-7 1e25 0.0 true null 'é!' 'NaN' '-Infinity' b'hi' int`),
      ...lines`
        1.0 / 0.0
        duration('90m')
        timestamp('2030-01-02T03:04:05.5+01:00')
        [dyn(1), dyn('a"'), dyn(2.5), dyn(b'x'), dyn(null), dyn([true]), dyn(duration('1s')), dyn(-1.0 / 0.0)]
        {'b': dyn(1u), 'a': dyn({2: timestamp(0), 10: timestamp(1)})}
        optional.of(1)
        [ip('::1')]
      `,
    ].map((argument) => `self.format([${argument}])`),
  },
  sets: {
    schema: pairSchema(listOf(integer)),
    values: pairsOf([[], [1], [1, 2], [2, 1, 1], [3]]),
    expressions: lines`
      [sets.contains(self.a, self.b), sets.equivalent(self.a, self.b), sets.intersects(self.a, self.b)]
      [sets.contains([dyn(1.0), dyn(2u)], self.a), sets.intersects([self.a], [self.b])]
    `,
  },
  listExtension: {
    schema: listOf(integer),
    values: [[], [1], [3, -1, 2, 3, 0]],
    expressions: lines`
      [self.reverse(), self.distinct(), self.sort(), self.sortBy(x, -x), self.sortBy(x, string(x * x))]
      self.sortBy(x, 1 / x)
      self.slice(0, size(self))
      self.slice(1, 3)
      self.slice(-1, 1)
      self.slice(2, 1)
      [self, [], [7]].flatten()
      [[self], [[8], [9]]].flatten()
      [0, 1, 2, 5].map(depth, [[self], [[8]]].flatten(depth))
      [self].flatten(-1)
      self.map(x, lists.range(x))
      self.map(x, uint(x * x)).sort()
      self.map(x, double(x)).sort()
      self.map(x, x > 1).sort()
      self.map(x, string(x)).sort()
      self.map(x, bytes(string(x))).sort()
      self.map(x, timestamp(x)).sort()
      self.map(x, timestamp(x) - timestamp(0)).sort()
      self.map(x, x > 2 ? dyn(x) : dyn('a')).sort()
      dyn(self.map(x, [x])).sort()
      [dyn(1), dyn(1.0), dyn(1u), dyn('1'), dyn(self), dyn([1])].distinct()
    `,
  },
};
