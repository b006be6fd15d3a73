import semver from "semver";

/** Whether a range of Chart.yaml admits a version. Helm's ranges are npm's, with commas, `!=`, `=>` and `=<`. */
export function allows(range: string | undefined, version: string): boolean {
  if (range === undefined || range === version) return true;
  // Helm takes 1.2 for 1.2.0.
  const parsed =
    semver.parse(version.replace(/^(v?\d+\.\d+)(?=$|[-+])/, "$1.0"), true) ?? semver.coerce(version);
  if (parsed === null) return false;
  return range.split("||").some((part) => {
    const options = { loose: true, includePrerelease: /\d-/.test(part) };
    const excluded = /!=\s*([^\s,]+)/g;
    const rest = part
      .replaceAll(excluded, "")
      .replaceAll(",", " ")
      .replaceAll(/=([<>])/g, "$1=");
    return (
      semver.satisfies(parsed, rest, options) &&
      ![...part.matchAll(excluded)].some(([, other = ""]) => semver.satisfies(parsed, other, options))
    );
  });
}
