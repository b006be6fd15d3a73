// CEL's own syntax, operators, conversions and macros.
import { integer, object } from "../../support/crds.js";
import { listOf, mapOf, short } from "./support.js";
import { lines, pairSchema, pairsOf, type Topic, words } from "./table.js";

const [LEAST, MOST] = [-(2n ** 63n), 2n ** 63n - 1n];
const number = { type: "number" };
const comparisons = (a: string, b: string) =>
  ["==", "!=", "<", "<=", ">", ">="].map((op) => `${a} ${op} ${b}`);
const orderings = (a: string, b: string) => comparisons(a, b).slice(2);
const arithmetic = (a: string, b: string, ops = "+-*/%") => ops.split("").map((op) => `${a} ${op} ${b}`);
const DATE_PARTS = words(
  "FullYear Month DayOfYear DayOfMonth Date DayOfWeek Hours Minutes Seconds Milliseconds",
);

export const STANDARD: Record<string, Topic> = {
  syntax: {
    schema: integer,
    values: [2],
    expressions: [
      "1 + // it's a comment\n self",
      '\'\'\'a\nb\'\'\' + """c"d"""',
      ...lines`
        [0x1F, -0x10, -9223372036854775808, 9223372036854775807, 007]
        [1u, 0xFFu, 18446744073709551615U]
        [1.5, .5, 1e3, 1.5E-3, -.25e+2]
        ['\a\b\f\n\r\t\v\\\?\"\'', "\x41\101\u00e9\U0001F600", 'é😀']
        [r'a\b', R"\d+\\", r'\', r'''it's''', r"'"]
        [b'abc', b'é', B"\x41\101", br'\n', b'''x''']
        [size(b'\xff\377'), size(b'😀'), size('\xff')]
        [null]
        'a // b' + "(?x)" + '[?1]'
        [1, 2,] + [self]
        {'a': 1, 'b': self,}
        1 + 2 * 3 - self % 2 - -1
        -self - (1 - 2) * (3)
        --self
        !!true && !(self > 1) || self in [2]
        true == false in [false]
        false == (false in [true])
        false != true < true
        false == true <= (true == false)
        1 < self == true
        self > 2 ? 'a' : self > 1 ? (self > 5 ? 'b' : 'c') : 'd'
        self in (true ? [1] : [2])
        .self + 1
        {'if': 1, 'package': 2}.package
        [[1, 2], [3]][0][1] + {'a': {'b': 1}}.a['b']
        {1: 'a', 2: 'b'}[self] + {true: 'c'}[self == 2] + {2u: 'd'}[uint(self)]
        {'__proto__': self, 'constructor': 1}['__proto__']
        'toString' in {'a': self}
      `,
    ],
  },
  ints: {
    schema: pairSchema(integer),
    values: pairsOf([0, -1, 7, -3, 2n ** 53n + 1n, MOST, LEAST]),
    expressions: [
      ...arithmetic("self.a", "self.b"),
      ...comparisons("self.a", "self.b"),
      ...orderings("self.a", "double(self.b)"),
      ...orderings("self.a", "uint(self.b)"),
      ...lines`
        -self.a
        dyn(self.a) == double(self.b)
        dyn(self.a) == uint(self.b)
        [string(self.a), string(double(self.a)), string(int(self.a))]
        int(double(self.a))
        timestamp(self.a)
      `,
    ],
  },
  uints: {
    schema: pairSchema(short),
    values: pairsOf(words("0 3 10 9223372036854775808 18446744073709551615")),
    expressions: [
      ...arithmetic("uint(self.a)", "uint(self.b)"),
      ...comparisons("uint(self.a)", "uint(self.b)"),
      ...orderings("uint(self.a)", "3"),
      ...orderings("uint(self.a)", "double(self.b)"),
      "int(uint(uint(self.a)))",
      "[string(uint(self.a)), string(double(uint(self.a)))]",
    ],
  },
  doubles: {
    schema: pairSchema(short),
    values: pairsOf(words("0 -0 2.5 -1e300 NaN Inf")),
    expressions: [
      ...arithmetic("double(self.a)", "double(self.b)", "+-*/").map((sum) => `string(${sum})`),
      ...comparisons("double(self.a)", "double(self.b)"),
      ...orderings("double(self.a)", "2"),
      ...orderings("double(self.a)", "2u"),
      "string(-double(self.a))",
    ],
  },
  numbers: {
    schema: number,
    values: [
      0,
      1,
      -1.5,
      -0.5,
      0.1,
      1e-4,
      1e-5,
      123456.789,
      1e6,
      1234567,
      1e20,
      1e21,
      1e100,
      93n * 10n ** 17n,
      2e19,
      5e-324,
    ],
    expressions: lines`
      type(self)
      string(double(self))
      int(self)
      uint(self)
      self / 2.0
      [1, 2][dyn(self)]
      {1: 'a'}[dyn(self)]
    `,
  },
  conversions: {
    schema: short,
    values: words(
      `0 1 -1 +1 007 1.0 1. .5 1e3 1E-2 0x10 0x1p-2 -0X1.8P1 1_000 1__0 _1 1_.5 1e999 inf -Infinity +nan nan t T true TRUE True tRUE f
       false F yes 9223372036854775807 9223372036854775808 -9223372036854775808 18446744073709551616 é 😀 - .`,
      "",
      " 1",
    ),
    expressions: lines`
      int(self)
      uint(self)
      string(double(self))
      string(bool(bool(self)))
      [size(bytes(self)), bytes(bytes(self)).size(), size(self), self.size()]
      string(bytes(string(self)) + b'!')
      string(bytes(self) + b'\xff')
    `,
  },
  texts: {
    schema: pairSchema(short),
    values: pairsOf(["", "a", "ab", "B", "é", "\uff5e", "😀"]),
    expressions: [
      ...comparisons("self.a", "self.b"),
      ...comparisons("bytes(self.a)", "bytes(self.b)"),
      "self.a + self.b",
      "[self.a.contains(self.b), self.a.startsWith(self.b), self.a.endsWith(self.b)]",
    ],
  },
  logic: {
    schema: pairSchema({ type: "boolean" }),
    values: [...pairsOf([true, false]), { a: true }, { a: false }, { b: true }, { b: false }, {}],
    expressions: [
      ...comparisons("self.a", "self.b"),
      ...lines`
        self.a && self.b
        self.a || self.b
        !self.a
        self.a ? self.b : false
        self.a && self.b && 1 / (size([self]) - 1) > 0
        dyn(1) || self.a
        self.a && dyn('x')
        dyn(1) ? self.a : self.b
        !dyn(size([self]))
      `,
    ],
  },
  types: {
    schema: integer,
    values: [1],
    expressions: lines`
      [dyn(self), dyn(1u), dyn(1.0), dyn(''), dyn(b''), dyn(true), dyn(null), dyn([1]), dyn({}), dyn(int)].map(v, type(v))
      [type(self) == int, type(1u) == uint, type(1.0) == double, type('') == string, type(b'') == bytes, type(true) == bool]
      [type(null) == null_type, type([1]) == list, type({}) == map, type(int) == type, type(self) == string]
      [type(duration('1s')) == google.protobuf.Duration, type(timestamp(self)) == google.protobuf.Timestamp]
      [type(optional.none()) == optional_type, type(ip('::1')) == net.IP, type(cidr('::1/8')) == net.CIDR]
      [dyn(type(url('/a'))), dyn(type(quantity('1'))), dyn(type(semver('1.0.0'))), dyn(type(format.uri()))]
      [dyn(self) == 'a', dyn(self) != null, dyn('a') == [1], dyn([1]) == {}, dyn(null) == null, dyn(b'a') == 'a']
      [[1, 2] == [1, 2], [1] == [2], dyn([1]) == [1.0], {'a': [self]} == {'a': [1]}, {'a': 1} == {'b': 1}, dyn({1: 1}) == {1u: 1.0}]
      [dyn(1.0) in [self], dyn(1u) in [1], dyn('a') in [self], dyn(1.0) in {1: 2}, dyn(1.5) in {self: 2}]
      dyn(self).a
      has(dyn(self).a)
      dyn(self)[0]
      [self][dyn('a')]
      [self][dyn(0u)]
      self in dyn(self)
      dyn(self).all(x, true)
      -dyn(string(self))
      dyn(self > 0) + dyn(1)
      dyn([self]) < dyn([1])
      dyn(double(self)) % dyn(2.0)
      dyn([self]) - dyn([1])
      dyn(self) + dyn(1.0)
      int(dyn([self]))
      dyn(self).getHours()
    `,
  },
  lists: {
    schema: listOf(integer),
    values: [[], [0], [1, 2, 3], [2, 0, -2], [0, 5], [5, 0]],
    expressions: lines`
      [size(self), self.size()]
      self[0]
      self[size(self) - 2]
      self + [9] + self
      [0 in self, 9 in self, size(self) in [1, 2], self == [0], [0] != self]
      self.all(x, x > 0)
      self.all(x, 10 / x > 2)
      self.exists(x, 10 / x == 2)
      self.exists_one(x, x >= 2)
      self.exists_one(x, 10 / x == 2)
      self.map(x, x * 2)
      self.map(x, 6 / x)
      self.map(x, x != 0, 6 / x)
      self.filter(x, x % 2 == 0)
      self.map(x, self.map(x, x + 1).filter(y, y > x))
      self.map(self, self + 1)
      self.all(i, x, i < x)
      self.exists(i, x, i / x == 0)
      self.existsOne(i, x, i == x)
      self.exists_one(i, x, i < x)
      self.transformList(i, x, i * x)
      self.transformList(i, x, i > 0, [i, x])
      self.transformMap(i, x, x + 1)
      self.transformMap(i, x, x > 0, string(x))
      self.transformMapEntry(i, x, {x * x: i})
      self.transformMapEntry(i, x, i > 0, {string(x): i, 'n' + string(i): x})
    `,
  },
  maps: {
    schema: mapOf(integer),
    values: [{}, { a: 1 }, { a: 0, b: 2, "x-y": 3, namespace: 4, a__b__c: 5 }],
    expressions: lines`
      self
      [size(self), self.size()]
      self.a
      self['x-y'] + self.namespace + self.a__b__c
      self.x__dash__y
      self['constructor']
      self[dyn(size(self))]
      [has(self.a), has(self.toString), 'b' in self, self == {'a': 1}, {'a': 1} == self, self != {}]
      [self.all(k, self[k] > 0), self.exists(k, k == 'b'), self.exists_one(k, size(k) == 1)]
      self.filter(k, k == 'b') + self.map(k, k == 'a', k + k)
      [self.all(k, v, v > 0), self.exists(k, v, k == 'b' && v == 2), self.existsOne(k, v, v > 0)]
      self.transformList(k, v, v == 2, k)
      self.transformMap(k, v, v * 2)
      self.transformMap(k, v, v > 1, k)
      self.transformMapEntry(k, v, {v: k})
      self.transformMapEntry(k, v, {'same': v})
    `,
  },
  optionals: {
    schema: object({
      text: short,
      list: listOf(integer),
      map: mapOf(integer),
      inner: object({ n: integer }),
    }),
    values: [
      {},
      { text: "", list: [], map: {}, inner: {} },
      { text: "a", list: [4, 0], map: { k: 1 }, inner: { n: 0 } },
    ],
    expressions: lines`
      [self.?text.hasValue(), self.?inner.n.hasValue(), self.?inner.?n.hasValue(), has(self.?inner.n)]
      self.?text.value()
      self.inner.?n.orValue(7)
      has(self.inner.n)
      [self.?list[0].orValue(-1), self.?list[?5].orValue(-1), self.?map[?'k'].orValue(-1), self.?map.k.orValue(-1)]
      self.list[?-1].or(self.list[?1]).or(optional.of(9)).value()
      self.?text.orValue(string(1 / size(self.list)))
      self.?text.optMap(t, t + '!').orValue('none')
      self.?list.optFlatMap(l, l[?0]).orValue(-1)
      [self.?text == optional.of('a'), self.?text == optional.none(), self.?text != self.?text]
      dyn([?self.?text, 'z', ?optional.none(), ?true ? self.?text : optional.none()])
      dyn({?'t': self.?text, 'u': 'v', ?'w': optional.none()})
      [optional.ofNonZeroValue(self.text).hasValue(), optional.ofNonZeroValue(self.inner.n).hasValue()]
      optional.ofNonZeroValue(self.list).hasValue()
      optional.ofNonZeroValue(self.map).hasValue()
      [dyn(0u), dyn(0.0), dyn(b''), dyn(false), dyn(null), dyn([]), dyn({}), dyn(duration('0s')), dyn(timestamp(0)), dyn(timestamp('0001-01-01T00:00:00Z')), dyn([0]), dyn(ip('::'))].map(v, optional.ofNonZeroValue(v).hasValue())
      [self.list.first().orValue(-1), self.list.last().orValue(-1)]
      optional.unwrap([self.?text, optional.of('b')]) + [self.?text].unwrapOpt()
      optional.of({'a': 1}).a.value() + optional.of([1])[0].value()
      optional.of(self.inner).n.orValue(-1)
    `,
  },
  durations: {
    schema: short,
    values: words(
      `0 +0 -0 1s 1.5h -90m 1h30m15.25s .5s 1.s 1ns 1us 1µs 1μs 999ms 0.000000001s 0.1ns 2562047h47m16.854775807s
       2562047h47m16.854775808s -2562047h47m16.854775808s 1 s 1d 1H .s 1h-1m 1e3s 00`,
      "",
      "1 s",
    ),
    expressions: [
      ...comparisons("duration(self)", "duration('1s')"),
      ...lines`
        duration(duration(self))
        string(duration(self) + duration('1ns'))
        duration(self) - duration('1ns')
        int(duration(self))
        [duration(self).getHours(), duration(self).getMinutes(), duration(self).getSeconds(), duration(self).getMilliseconds()]
        [timestamp('2030-01-01T00:00:00+02:00') + duration(self), duration(self) + timestamp(0)]
        timestamp('0001-01-01T01:00:00Z') - duration(self)
      `,
    ],
  },
  timestamps: {
    schema: short,
    values: words(
      `2030-01-02T03:04:05Z 2024-02-29T23:59:59.999999999Z 2024-12-31T23:30:00.5-08:00 1969-12-31T23:59:59.25Z
       2024-03-31T01:30:00+00:00 0001-01-01T00:00:00Z 0000-12-31T23:59:59Z 9999-12-31T23:59:59Z 9999-12-31T23:59:59-01:00
       2030-01-02T3:04:05Z 2030-01-02T03:04:05,5Z 2030-01-02T03:04:05.1234567891Z 2030-01-02T03:04:05+24:00
       2030-01-02T03:04:05+25:00 2023-02-29T00:00:00Z 2030-13-01T00:00:00Z 2030-01-02T24:00:00Z 2030-01-02T03:04:60Z
       2030-01-02t03:04:05z 2030-01-02T03:04:05 2030-01-02`,
    ),
    expressions: [
      ...comparisons("timestamp(self)", "timestamp('2030-01-02T04:04:05+01:00')"),
      ...["", "'-08:30'", "'+14:00'"].map(
        (zone) => `[timestamp(self)].map(t, [${DATE_PARTS.map((part) => `t.get${part}(${zone})`).join()}])`,
      ),
      ...lines`
        string(timestamp(timestamp(self)))
        int(timestamp(self))
        timestamp(self) - timestamp('2000-01-01T00:00:00.5Z')
        timestamp(self) + duration('1s')
      `,
    ],
  },
  zones: {
    schema: short,
    values: words(
      "UTC Europe/Paris America/St_Johns Asia/Kathmandu europe/paris Mars/Olympus 02:00 -00:30 1:x a:00",
      "",
    ),
    expressions: ["2024-03-31T01:30:00Z", "2024-01-01T00:00:00Z", "1900-06-01T12:00:00Z"].map(
      (time) =>
        `[timestamp('${time}')].map(t, [t.getDayOfYear(self), t.getHours(self), t.getMinutes(self), t.getSeconds(self)])`,
    ),
  },
};
