import { relative } from "node:path";
import { toPosix } from "../../common/paths.js";
import { type Checkout, SourceError } from "../resolve/source.js";

/** Hidden, or with an extension that no input has. */
const NEVER_READ = /(?:^|\/)\.|\.(?!(?:ya?ml|json|go|[cm]?ts|tpl|tgz)$)[a-z]+$/i;

/** Refuses a path that leads through a submodule or a link that was not fetched. `reach` adds what lies below it. */
export function refuseOmitted(
  { folder, name, omitted }: Checkout,
  place: string,
  reach: "path" | "below",
): void {
  const scope = toPosix(relative(folder, place));
  const start = scope && `${scope}/`;
  const found = omitted.find(
    ({ kind, path }) =>
      start.startsWith(`${path}/`) ||
      (reach === "below" &&
        path.startsWith(start) &&
        (kind === "submodule" || !NEVER_READ.test(path.slice(start.length)))),
  );
  if (found === undefined) return;
  const [message, fix] =
    found.kind === "submodule"
      ? ["this submodule is not fetched", "name its own repository as an input"]
      : [
          "this link is not followed: it leads to nothing inside the repository",
          "name its target as an input",
        ];
  throw new SourceError(
    `${name}//${found.path}`,
    message,
    `${fix} if it has CRDs, and give a path after // that leaves it out`,
  );
}
