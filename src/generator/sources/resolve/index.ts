// The first stage of reading: each input becomes a source.
import { Diagnostics, type Problem } from "../../common/diagnostics.js";
import { Fetches } from "../remote/fetches.js";
import { LeftOut, Pins } from "../remote/pins.js";
import type { Input, SourceRequest } from "../request.js";
import { resolveChart } from "./chart.js";
import { resolveFiles } from "./files.js";
import { resolveGit } from "./git.js";
import { resolveGlob } from "./glob.js";
import { resolveKustomization } from "./kustomization.js";
import { displayInput } from "./names.js";
import { resolvePackages } from "./packages.js";
import { type ResolveContext, type Resolver, type Source, SourceError } from "./source.js";
import { resolveStdin } from "./stdin.js";
import { resolveUrl } from "./url.js";
import { NEWEST_KUBERNETES } from "../../../schema/index.js";

/** The first that recognises an input takes it. What none recognises is a file or a folder of manifests. */
const RESOLVERS: readonly Resolver[] = [
  resolveStdin,
  resolveGit,
  resolveChart,
  resolveUrl,
  resolveGlob,
  resolvePackages,
  resolveKustomization,
];

/** Resolves the inputs side by side. One that fails is reported and left out. */
export async function resolveInputs(request: SourceRequest, diagnostics: Diagnostics): Promise<Source[]> {
  const {
    cwd,
    home = cwd,
    pins = new Pins(),
    fetches = new Fetches(),
    kubernetes = NEWEST_KUBERNETES,
  } = request;
  const shared = { cwd, home, pins, fetches, kubernetes, packagesOnly: request.purpose === "crds", resolve };
  const outcomes = await Promise.all(
    request.inputs.map(async (input) => {
      // Its own collector, so that messages keep the order of the inputs.
      const own = new Diagnostics();
      try {
        return { own, source: await resolve(input, { ...shared, diagnostics: own }) };
      } catch (error) {
        if (error instanceof SourceError) own.error(error.problem);
        else if (error instanceof Error && "syscall" in error) own.error(fileProblem(input, error));
        else if (!(error instanceof LeftOut)) throw error;
        return { own };
      }
    }),
  );
  for (const diagnostic of outcomes.flatMap(({ own }) => own.all)) diagnostics.add(diagnostic);
  return outcomes.flatMap(({ source }) => source ?? []);
}

function fileProblem(input: Input, { message }: Error): Problem {
  return {
    location: { file: displayInput(input) },
    message: `cannot be read: ${message}`,
    fix: "check that file's permissions, and the free space on its disk",
  };
}

async function resolve(input: Input, context: ResolveContext): Promise<Source> {
  for (const resolver of RESOLVERS) {
    const source = await resolver(input, context);
    if (source !== undefined) return source;
  }
  return resolveFiles(input as string, context);
}
