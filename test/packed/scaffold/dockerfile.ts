import { cpSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { Folder } from "../../support/folder.js";

export interface Image {
  /** The last stage's working directory. */
  folder: Folder;
  entrypoint: string[];
}

/**
 * Follows a Dockerfile's COPY and RUN steps in plain folders, on this machine's Node. That shows that the steps
 * need nothing beyond what they copy. Only the last stage is kept. It does not test the base image or the user.
 */
export async function buildByHand(context: Folder, scratch: string): Promise<Image> {
  const stages = new Map<string, Folder>();
  const ignored = context.read(".dockerignore").split("\n").filter(Boolean).map(patternOf);
  const isSent = (path: string): boolean => !ignored.some((glob) => glob.test(relative(context.path, path)));
  let [folder, entrypoint] = [context, [] as string[]];
  for (const line of context.read("Dockerfile").split("\n").filter(Boolean)) {
    const [instruction = "", ...words] = line.split(" ");
    if (instruction === "FROM") {
      folder = new Folder(join(scratch, `stage-${stages.size}`));
      stages.set(`--from=${words[2]}`, folder);
    } else if (instruction === "COPY") {
      const stage = stages.get(words[0] ?? "");
      const target = join(folder.path, words.at(-1) ?? "");
      copy(stage ?? context, words.slice(stage ? 1 : 0, -1), target, stage ? () => true : isSent);
    } else if (instruction === "RUN") {
      await folder.run("sh", "-c", words.join(" "));
    } else if (instruction === "ENTRYPOINT") {
      entrypoint = JSON.parse(words.join(" ")) as string[];
    } else if (line !== "WORKDIR /app" && instruction !== "USER") {
      throw new Error(`cannot follow the Dockerfile's step: ${line}`);
    }
  }
  for (const stage of stages.values()) if (stage !== folder) rmSync(stage.path, { recursive: true });
  return { folder, entrypoint };
}

function patternOf(glob: string): RegExp {
  return new RegExp(`^${glob.replace("/app/", "").replaceAll(".", "\\.").replaceAll("*", "[^/]*")}$`);
}

function copy(
  from: Folder,
  patterns: readonly string[],
  target: string,
  filter: (path: string) => boolean,
): void {
  for (const pattern of patterns) {
    const sources = readdirSync(from.path).filter(
      (name) => patternOf(pattern).test(name) && filter(join(from.path, name)),
    );
    if (sources.length === 0) throw new Error(`COPY ${pattern} matches nothing`);
    for (const source of sources.map((name) => join(from.path, name))) {
      const destination = statSync(source).isDirectory() ? target : join(target, basename(source));
      cpSync(source, destination, { recursive: true, verbatimSymlinks: true, filter });
    }
  }
}
