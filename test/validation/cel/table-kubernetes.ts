// Kubernetes' own libraries.
import { integer, object } from "../../support/crds.js";
import { listOf, short } from "./support.js";
import { lines, pairSchema, pairsOf, type Topic, words } from "./table.js";

const AS_EACH_TYPE = ["x", "uint(x)", "double(x) / 2.0", "timestamp(x) - timestamp(0)"];
const AS_UNSUMMABLE = ["x > 1", "string(x)", "bytes(string(x))", "timestamp(x)"];
const FORMATS = words(
  `dns1123Label dns1123Subdomain dns1035Label dns1123LabelPrefix dns1123SubdomainPrefix dns1035LabelPrefix
   qualifiedName labelValue uri uuid byte date datetime`,
);
const tiny = { type: "string", maxLength: 40 };

export const KUBERNETES: Record<string, Topic> = {
  listLibrary: {
    schema: listOf(integer),
    values: [[], [2], [1, 2, 2, 10], [3, 1, 3], [2n ** 63n - 1n, 1]],
    expressions: [
      ...[...AS_EACH_TYPE, ...AS_UNSUMMABLE].flatMap((item) =>
        ["isSorted", "min", "max"].map((name) => `self.map(x, ${item}).${name}()`),
      ),
      ...AS_EACH_TYPE.map((item) => `self.map(x, ${item}).sum()`),
      ...lines`
        [self.indexOf(2), self.lastIndexOf(2), self.indexOf(3), self.lastIndexOf(3)]
        [[1], self].indexOf([2])
        self.map(x, x > 2 ? dyn(x) : dyn(0.5)).sum()
        self.map(x, x > 2 ? dyn(x) : dyn(2.5)).max()
        dyn(self.map(x, [x])).min()
      `,
    ],
  },
  includes: {
    since: "1.37",
    schema: object({ list: listOf(integer), either: { "x-kubernetes-int-or-string": true }, text: short }),
    values: [
      { list: [], either: 2, text: "" },
      { list: [1, 2], either: "a", text: "ab" },
      { list: [3], either: 3, text: "a" },
    ],
    expressions: lines`
      [self.list.includes(2), self.list.includes(2.0), self.list.includes('2'), self.list.includes(self.either)]
      [self.text.includes('a'), self.either.includes('a'), self.either.includes(2), self.either.includes([2])]
      [[self.list].includes([3]), self.list.includes(self.list), {'a': 1}.includes('a'), {'a': 1}.includes({'a': 1})]
      [self.includes(self), null.includes(null), ip('::').includes(1), [ip('::')].includes(self.text)]
      self.list.includes(1 / size(self.list))
    `,
  },
  masks: {
    since: "1.38",
    schema: short,
    values: words("10.0.0.0/8 10.0.0.1/8 ::/0 ::1/127 ::1/128"),
    expressions: ["cidr(self).isMask()"],
  },
  changedLater: {
    schema: integer,
    values: [-1, 0, 1_000_001],
    expressions: lines`
      dyn(self).orValue(1)
      dyn(dyn(self).or(optional.of(1)))
      duration(dyn(self))
      self < 1 ? lists.range(self) : []
      timestamp(0).getMinutes('01:' + string(self))
      0.0 / 0.0 < double(self)
    `,
  },
  regexes: {
    schema: object({ text: tiny, pattern: tiny }),
    values: ["", "abc 123 ABC 4", "a\nb😀é"].flatMap((text) =>
      words(
        String.raw`\d+ ^a.*4$ (?i)abc [[:upper:]]+ \pL+ b* . (?s)a.b (?m)^b \bA (?P<n>a)|b \Qa\E a{2} ( [a a** \1 (?=a) a{1001}`,
        "",
      ).map((pattern) => ({ text, pattern })),
    ),
    expressions: lines`
      self.text.matches(self.pattern)
      matches(self.text, self.pattern)
      self.text.find(self.pattern)
      self.text.findAll(self.pattern)
      [-1, 0, 1, 2].map(n, self.text.findAll(self.pattern, n))
    `,
  },
  urls: {
    schema: short,
    values: words(
      `https://example.com HTTPS://Example.COM:8443/a/b?x=1&x=2&y#top https://u:p@h:/ http://[::1]:80/ http://[::1] /a/b
       //h/a ///a * a/b example.com mailto:a@b.c http: http:/a http:// :a 1a://b http://h:x http://h:1:2 db://h:1,i:2 http://[::1 http://[::1]x
       http://[1.2.3.4] http://[nope] http://[fe80::1%25en0]:1 http://h/%41%2f http://h/%zz http://h/% http://h%41 http://h%C3%A9
       http://é.com/é http://h/a"b%2F http://h/[a]!$ http://h?a=%41+b&c=%zz&d;e=1&=f&&g==h http://h#a http://h/#%zz http://h/a#b?c
       http://a@b@c/ http://a%zz@c/ http://a^@c/ http://a^b/ http://h/?q=%zz file:///etc/x a+b.c-d://x http://h?`,
      "",
      "http://h/a b",
      "http://a b/",
      "http://h/\n",
    ),
    expressions: lines`
      isURL(self)
      [url(self)].map(u, [u.getScheme(), u.getHost(), u.getHostname(), u.getPort(), u.getEscapedPath()])
      url(self).getQuery()
      [url(self) == url('HTTPS://example.com'), url(self) != url('/a/b'), url(self) == url('http://h')]
      format.uri().validate(self).orValue([])
    `,
  },
  ips: {
    schema: short,
    values: words(
      `1.2.3.4 0.0.0.0 127.0.0.9 10.0.0.1 169.254.1.1 224.0.0.1 224.0.1.1 255.255.255.255 01.2.3.4 1.2.3.256 1.2.3 1.2.3.4.5
       1..3.4 .1.2.3 1.2.3. 1.2.3.4. 1.2.3.x 1.2.3.4/8 1.2.3.4%a :: ::1 1:: 2001:db8::1 2001:DB8::1 2001:db8:0:0:1:0:0:1 1:0:0:2:0:0:0:3
       1:0:2:3:4:5:6:7 10:0:0:1:10:0:0:0 0001::2 fe80::1 febf::1 ff02::1 ff12::1 ff05::1 fe80::1%eth0 fe80::1% ::ffff:1.2.3.4
       ::ffff:102:304 ::1.2.3.4 1:2:3:4:5:6:1.2.3.4 1:2:1.2.3.4 1::2:3:4:5:6:7:1.2.3.4 ::1.2.3 1:2:3:4:5:6:7 1:2:3:4:5:6:7:8:9
       1:2:3:4::5:6:7:8 1:2:3:4:5:6:7:: 1::2::3 ::: :1 1: 12345:: g:: 1:2x %a abc [::1]`,
      "",
    ),
    expressions: lines`
      isIP(self)
      ip.isCanonical(self)
      [string(ip(self)), string(ip(self).family())]
      [ip(self)].map(a, [a.isUnspecified(), a.isLoopback(), a.isLinkLocalMulticast(), a.isLinkLocalUnicast(), a.isGlobalUnicast()])
      [ip(self) == ip('2001:db8::1'), ip(self) != ip('::')]
      cidr('0.0.0.0/1').containsIP(self)
      cidr('2001:db8::ff/32').containsIP(ip(self))
      dyn(ip('::')) == self
    `,
  },
  cidrs: {
    schema: short,
    values: words(
      `10.0.0.0/8 10.1.2.3/8 10.1.0.0/16 10.0.0.0/7 11.0.0.0/8 0.0.0.0/0 1.2.3.4/32 1.2.3.4/33 1.2.3.4/08 1.2.3.4/+8 1.2.3.4/-1
       1.2.3.4/ 1.2.3.4 1.2.3/8 1.2.3.4/8/8 ::/0 2001:db8::1/33 ::1/128 ::1/129 fe80::1%a/64 ::ffff:1.2.3.4/100 1.2.3.4/99999999999999999999`,
    ),
    expressions: lines`
      isCIDR(self)
      [cidr(self)].map(c, [string(c), string(c.masked()), string(c.ip()), string(c.prefixLength())])
      [cidr(self) == cidr(self).masked(), cidr(self) == cidr('10.0.0.0/8')]
      cidr('10.0.0.0/8').containsCIDR(self)
      [cidr(self).containsCIDR(cidr('10.1.0.0/16')), cidr(self).containsIP('::1')]
    `,
  },
  quantities: {
    schema: short,
    values: words(
      `0 1 -1 +1 007 1.0 1. .5 . - 1500m 1000m 1k 1.5k 1K 2Ki 1.5Gi 99Ti 100Ti 1Pi 7Ei 8Ei 100Ei 0.1Ki 1n 0.1n -0.1n 5u 1M 3G 1T 1P 9E 10E
       1e3 1E3 1e-3 1e+2 1e-10 1e30 0e30 1e-40 1e400 123456789012345678 1234567890123456789 9223372036854775808 0.000000000000000000
       0.1234567891 Ki Ei m 1e 1ee3 1i 1Mi5 1+ 1.2.3 1x abc 1e1.5`,
      "",
      "1 Gi",
    ),
    expressions: lines`
      isQuantity(self)
      [dyn(sign(quantity(self))), dyn(quantity(self).isInteger()), dyn(string(quantity(self).asApproximateFloat()))]
      quantity(self).asInteger()
      quantity(self).add(1).asInteger()
      string(quantity(self).sub(1).asApproximateFloat())
    `,
  },
  quantityPairs: {
    schema: pairSchema(short),
    values: pairsOf(words("0 0m 1 1000m -1k 1Ki 1.5Gi 9E")),
    expressions: lines`
      [quantity(self.a).isLessThan(quantity(self.b)), quantity(self.a).isGreaterThan(quantity(self.b)), quantity(self.a) == quantity(self.b)]
      quantity(self.a).compareTo(quantity(self.b))
      quantity(self.a).add(quantity(self.b)).asInteger()
      string(quantity(self.a).sub(quantity(self.b)).asApproximateFloat())
      quantity(self.a).add(0) == quantity(self.b)
      quantity(self.a) == quantity(self.b).add(0)
      quantity(self.a) != quantity(self.b).sub(0)
    `,
  },
  semvers: {
    schema: short,
    values: words(
      `1.2.3 0.0.0 v1.2.3 V1.2.3 1.2 1 v1 01.02.03 1.02.3 1.2.00 1.2.3.4 1..3 a.2.3 1.b.3 1.2.c 1.2.3-rc.1+b.7 1.2.0-a-b 1.2.3- 1.2.3-a..b
       1.2.3-01 1.2.3-0a 1.2.3-é 1.2.3+ 1.2.3+a_b 1.2.3+a+b 1.2-rc 1+b 1.2.-a 18446744073709551615.0.0 18446744073709551616.0.0 v`,
      "",
      " 1.2.3",
    ),
    expressions: lines`
      [isSemver(self), isSemver(self, true), isSemver(self, false)]
      [semver(self)].map(v, [v.major(), v.minor(), v.patch()])
      [semver(self, true)].map(v, [v.major(), v.minor(), v.patch()])
    `,
  },
  semverPairs: {
    schema: pairSchema(short),
    values: pairsOf(words("1.0.0 1.0.0+b 1.10.0 1.9.1 1.0.0-a 1.0.0-a.2 1.0.0-a.10 1.0.0-a.b 1.0.0-B")),
    expressions: lines`
      semver(self.a).compareTo(semver(self.b))
      [semver(self.a).isLessThan(semver(self.b)), semver(self.a).isGreaterThan(semver(self.b)), semver(self.a) == semver(self.b)]
    `,
  },
  formats: {
    schema: short,
    values: words(
      `a a-b a- - 1a A a.b a..b a_b a/b a.b/C_d /a a/ A/b a/b/c é ${"a".repeat(254)}/a ${"a".repeat(64)} ${"a.".repeat(127)}a
       123e4567-e89b-12d3-a456-426614174000 aGk= aGk 2030-01-02 2030-02-30 2030-01-02T03:04:05Z uuid labelValue`,
      "",
    ),
    expressions: [
      ...FORMATS.map((name) => `format.${name}().validate(self).orValue([])`),
      "format.named(self).optMap(f, [f.validate('!').hasValue(), f == format.uuid()]).orValue([])",
    ],
  },
};
