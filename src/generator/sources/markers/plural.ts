// A kind's plural when no marker gives one. The two Go tools disagree, and the URL must be the one they chose.

/** client-gen's suffix rules. */
export function clientGenPlural(kind: string): string {
  const name = kind.toLowerCase();
  if (name.length < 2 || name === "endpoints") return name;
  if (/(?:[sxz]|[cs]h)$/.test(name)) return `${name}es`;
  if (/[^aeiou]y$/.test(name)) return `${name.slice(0, -1)}ies`;
  return /fe?$/.test(name) ? name.replace(/fe?$/, "ves") : `${name}s`;
}

/** An ending, what replaces it, and the stems that it does so after. */
type Family = readonly [ending: string, plural: string, stems: string];

/** Words, and the ends of words, that controller-gen's dictionary treats specially. */
const IRREGULAR: readonly Family[] = [
  [
    "",
    "",
    "aircraft beef bison blues chassis deer equipment fish graffiti information jeans media money moose",
  ],
  ["", "", "news police rice salmon series sheep shrimp species swine trout tuna you"],
  ["", "s", "agenda bureau curriculum dwarf formula hoof human pretorium quota stadium vedalia"],
  ["", "es", "buffalo potato tomato topaz"],
  ["", "e", "alumna differentia larva minutia postcava praecava uva vertebra vita"],
  ["", "x", "adieu fabliau"],
  ["", "ren", "child"],
  ["an", "en", "m"],
  ["ex", "ices", "ap cod ind lat vert vort"],
  ["f", "ves", "thie"],
  ["is", "es", "bas cris ellips genes oas test thes"],
  ["ix", "ices", "append hel rad"],
  ["on", "a", "criteri gangli lexic mitochondri noumen phenomen tax"],
  ["oose", "eese", "g"],
  ["oot", "eet", "f"],
  ["ooth", "eeth", "t"],
  ["opus", "upuses", "oct"],
  ["ouse", "ice", "m"],
  ["rson", "ople", "pe"],
  ["um", "a", "aquari auditori medi symposi"],
  ["us", "era", "gen"],
  ["us", "i", "alumn bacill cact cocc foc loc nucle radi syllab"],
  ["us", "ora", "corp"],
];

const WHOLE_WORDS: ReadonlyMap<string, string> = new Map([
  ["alias", "aliases"],
  ["axis", "axes"],
  ["die", "dice"],
  ["louse", "lice"],
  ["ox", "oxen"],
]);

/** Second plurals, which are left as they are. */
const ALSO_PLURAL = new Set(["bureaux", "curricula", "formulae", "octopi", "stadia"]);

/** A pattern for a singular's end, what replaces it, and a pattern for a word that is that plural already. */
const SUFFIXES: readonly (readonly [singular: RegExp, plural: string, already?: RegExp])[] = [
  [/(?<=ea|oa|r|l)f$|fe$/, "ves"],
  [/(?<![aeo]|(?<!q)u)y$/, "ies"],
  [/eau$/, "eaux", /eaux$/],
  [/[bdlnv]ula$/, "bulae", /bulae$/],
  [/hedron$/, "hedra", /hedra$/],
  [/seum$/, "seums"],
  [
    /(?<=[iedo]|strac|[eiouly]l|im|ern|gn|[bct]r|[ts]er|[ae]nt|[aeiouc]t|ov)um$/,
    "a",
    /(?:[iedo]|strac|[eiouly]l|im|ern|gn|[bct]r|[ts]er|[ae]nt|[aeiouc]t|ov)a$/,
  ],
  [/trix$/, "trices"],
  [/(?<=ias|mes|kines|res|gnos|ops|ys)is$/, "es"],
  [/(?<=[ei])z$/, "zzes"],
  [/(?<=us|[cs]h|ss|[tz]z|x|S|(?<![ilto]|an)o)$/, "es"],
];

/** controller-gen's English, which inflects the last word of the name. */
export function controllerGenPlural(kind: string): string {
  const word = /(?:[A-Z][^A-Z]*|[^A-Z]+)$/.exec(kind)?.[0] ?? kind;
  const start = kind.slice(0, -word.length);
  return `${start}${pluralOfWord(word)}`.toLowerCase();
}

function pluralOfWord(word: string): string {
  const lower = word.toLowerCase();
  const whole = WHOLE_WORDS.get(lower);
  if (whole !== undefined) return whole;
  if (ALSO_PLURAL.has(lower) || [...WHOLE_WORDS.values()].includes(lower)) return word;

  const pairs = IRREGULAR.flatMap(([ending, plural, stems]) =>
    stems.split(" ").map((stem) => [stem + ending, stem + plural] as const),
  ).sort(([a], [b]) => b.length - a.length);
  const ends = (ending: string): boolean => lower === ending || word.endsWith(ending);
  for (const [singular, plural] of pairs) {
    if (ends(plural)) return word;
    if (ends(singular)) return word.slice(0, -singular.length) + plural;
  }
  for (const [singular, plural, already] of SUFFIXES) {
    if (already?.test(word) === true) return word;
    if (singular.test(word)) return word.replace(singular, plural);
  }
  return lower.endsWith("s") ? word : `${word}s`;
}
