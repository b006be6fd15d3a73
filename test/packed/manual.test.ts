import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { compile } from "../support/compile.js";
import { root, sampleCrds } from "../support/paths.js";
import { KGEN, projectWithKgen } from "./projects.js";

const pages = ["README.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith(".md"),
);

const read = (page: string): string => readFileSync(join(root, page), "utf8");
const prose = (page: string): string => read(page).replace(/^```[^]*?^```/gm, "");

function anchorsOf(page: string): string[] {
  const headings = [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading = ""]) => heading);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function brokenLinks(page: string): string[] {
  return [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
    .filter(([, path = "", anchor]) => {
      const target = path === "" ? page : join(dirname(page), path);
      return !existsSync(join(root, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    })
    .map(([link]) => `${page}: ${link.slice(1)}`);
}

test("every link of the manual leads somewhere", () => {
  expect(pages.flatMap(brokenLinks)).toEqual([]);
});

// In a block, ./gen/ is the sample clientset with the built-in core/v1 and apps/v1. On the pages about
// webhooks and versions, its Manor has two versions.
test("every TypeScript block of the manual compiles as its own module", async () => {
  const app = projectWithKgen();
  const versions = join(root, "generated-samples/operator/config/crd-v2");
  const generate = (...args: string[]) =>
    app.run(KGEN, "clientset", "--no-format", "--builtin", "core/v1", ...args);
  await generate("--builtin", "apps/v1", sampleCrds, "-o", "gen");
  await generate(versions, "-o", "versions/gen");

  const blocks = new Map<string, { page: string; line: number }>();
  for (const page of pages) {
    const text = read(page);
    for (const { 1: x, 2: code, index } of text.matchAll(/^```(?:ts|typescript)(x?)\n([^]*?)^```/gm)) {
      const file = `${/webhooks|versions/.test(page) ? "versions/" : ""}block-${blocks.size}.ts${x}`;
      blocks.set(file, { page, line: text.slice(0, index).split("\n").length });
      app.write({ [file]: `${code}export {};\n` });
    }
  }
  expect(blocks.size).toBeGreaterThan(0);

  const errors = await compile(app.path, {
    include: ["**/*.ts", "**/*.tsx"],
    compilerOptions: { types: ["node"], target: "esnext", skipLibCheck: true, jsx: "react-jsx" },
  });
  const located = errors.map(({ file, line, message }) => {
    const block = blocks.get(file);
    return `${block?.page ?? file}:${(block?.line ?? 0) + line}: ${message}`;
  });
  expect(located).toEqual([]);
});
